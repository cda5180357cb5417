import { Component, type ReactNode, useEffect } from 'react';
import { useSummaries } from '../data/summaries.ts';
import { Button, Note } from '../ui/primitives.tsx';

/** The errors of code that could not be fetched, as opposed to those of code that ran. */
const fetchErrors = new WeakSet<Error>();
window.addEventListener('vite:preloadError', (event) => fetchErrors.add((event as Event & { payload: Error }).payload));

/** Those of them that were shown while the server was away. No other causes a reload, so reloads can't loop. */
const seenWhileAway = new WeakSet<Error>();

function Failure({ error }: { error: Error }) {
  const connected = useSummaries(({ connection }) => connection === 'up');
  const waits = !connected && fetchErrors.has(error);
  useEffect(() => {
    if (waits) seenWhileAway.add(error);
    // A browser remembers that a module failed to load, and only a reload makes it try again.
    else if (seenWhileAway.has(error)) location.reload();
  }, [waits, error]);
  return (
    <div className="grid justify-items-start gap-3 p-4">
      {waits ? (
        <Note tone="warn">This page has not been loaded yet. It opens as soon as the server is back.</Note>
      ) : (
        <>
          <Note tone="bad">This page could not be shown ({error.message}).</Note>
          <Button onClick={() => location.reload()}>Reload</Button>
        </>
      )}
    </div>
  );
}

/** Keeps the rest of the app working when a page throws, or when its code can't be fetched. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};
  static getDerivedStateFromError = (error: Error) => ({ error });
  override render() {
    return this.state.error ? <Failure error={this.state.error} /> : this.props.children;
  }
}
