import './data/no-eval.ts';
import { createRoot } from 'react-dom/client';
import { App } from './shell/app.tsx';
import './styles.css';

createRoot(document.getElementById('root') as HTMLElement).render(<App />);
