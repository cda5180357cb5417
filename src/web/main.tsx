import './data/no-eval.ts';
import { createRoot } from 'react-dom/client';
import { App } from './shell/app.tsx';
import { ignoreClicksOnMovedControls, ignoreRepeatedClicks } from './ui/clicks.ts';
import './styles.css';

ignoreRepeatedClicks();
ignoreClicksOnMovedControls();
createRoot(document.getElementById('root') as HTMLElement).render(<App />);
