import './data/no-eval.ts';
import { createRoot } from 'react-dom/client';
import { App } from './shell/app.tsx';
import { ignoreClicksOnMovedControls, ignoreHeldEnter, ignoreRepeatedClicks } from './ui/clicks.ts';
import './styles.css';

ignoreRepeatedClicks();
ignoreHeldEnter();
ignoreClicksOnMovedControls();
createRoot(document.getElementById('root') as HTMLElement).render(<App />);
