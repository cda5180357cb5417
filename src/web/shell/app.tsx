import { lazy, Suspense, useEffect, useState } from 'react';
import { Route, Switch, useLocation } from 'wouter';
import { messageOf } from '../../core/base/errors.ts';
import { signInWhenUp } from '../data/api.ts';
import { usePrefs } from '../data/prefs.ts';
import { awaitReconnection, useConnection, watchSummaries } from '../data/summaries.ts';
import { Home } from '../pages/home.tsx';
import { Inbox } from '../pages/inbox.tsx';
import { QuestionDialog } from '../ui/ask.tsx';
import { useKeys } from '../ui/keys.ts';
import { Empty, Note } from '../ui/primitives.tsx';
import { AwaySummary } from './away-summary.tsx';
import { ErrorBoundary } from './error-boundary.tsx';
import { Palette } from './palette.tsx';
import { Sidebar } from './sidebar.tsx';
import { SignIn } from './sign-in.tsx';
import { Toasts } from './toasts.tsx';
import { TopBar } from './top-bar.tsx';

const NewRun = lazy(() => import('../pages/new-run.tsx'));
const AllTasks = lazy(() => import('../pages/all-tasks.tsx'));
const Stats = lazy(() => import('../pages/stats.tsx'));
const Project = lazy(() => import('../project/project.tsx'));
const Settings = lazy(() => import('../settings/settings.tsx'));
const RunPage = lazy(() => import('../run/run-page.tsx'));

/** Shown above the page and not in its place, so that nothing typed there is lost. */
const SignedOut = () => (
  <section aria-label="Signed out" className="border-b bg-surface p-4">
    <div className="mx-auto grid max-w-lg gap-3">
      <Note tone="warn">The server is running, but its token has changed or your sign-in has expired.</Note>
      <SignIn onSignedIn={awaitReconnection} />
    </div>
  </section>
);

const WaitingForServer = () => (
  <main className="mx-auto mt-[15vh] max-w-sm p-6">
    <Note tone="warn">The server does not answer. This page opens as soon as it is back.</Note>
  </main>
);

const NeverConnected = () => (
  <div className="mx-auto mt-[15vh] max-w-sm p-6">
    <Note tone="warn">
      This page opens as soon as it can connect. If the server is running, a proxy in front of it may not pass
      WebSockets on.
    </Note>
  </div>
);

function Shell() {
  const [location] = useLocation();
  const [open, setOpen] = useState<'palette' | 'sidebar'>();
  const connection = useConnection();
  // Pages wait for the list of runs, since an empty one would be untrue. Then they stay while the socket reconnects.
  const [loaded, setLoaded] = useState(false);
  if (!loaded && connection === 'up') setLoaded(true);
  const close = () => setOpen(undefined);
  useEffect(watchSummaries, []);
  useKeys((event) => {
    if (event.key === 'Escape' && open === 'sidebar') close();
    if (event.key?.toLowerCase() !== 'k' || event.shiftKey || !(event.ctrlKey || event.metaKey)) return false;
    // The palette could lead to another page, where an open dialog would seem to be about that.
    if (open === 'palette') close();
    else if (!document.querySelector('dialog[open]')) setOpen('palette');
    return true;
  });
  return (
    <div className="flex h-dvh">
      <Sidebar open={open === 'sidebar'} onClose={close} onSearch={() => setOpen('palette')} />
      <div className="flex min-w-0 flex-1 flex-col">
        <TopBar onMenu={() => setOpen('sidebar')} />
        <main className="flex min-h-0 flex-1 flex-col">
          {connection === 'signed_out' && <SignedOut />}
          {!loaded && connection === 'down' && <NeverConnected />}
          {loaded && <AwaySummary />}
          <ErrorBoundary key={location.split('/', 3).join()}>
            <Suspense>
              {loaded && (
                <Switch>
                  <Route path="/" component={Home} />
                  <Route path="/inbox" component={Inbox} />
                  <Route path="/new" component={NewRun} />
                  <Route path="/tasks" component={AllTasks} />
                  <Route path="/stats" component={Stats} />
                  <Route path="/projects/:id/:view?" component={Project} />
                  <Route path="/settings/:section?" component={Settings} />
                  <Route path="/runs/:id/:tab?/:view?" component={RunPage} />
                  <Empty>There is no such page.</Empty>
                </Switch>
              )}
            </Suspense>
          </ErrorBoundary>
        </main>
      </div>
      {open === 'palette' && <Palette onClose={close} />}
      <QuestionDialog />
      <Toasts />
    </div>
  );
}

/** Returns the token in the address and removes it from there, so that it does not stay in the browser history. */
function takeToken(): string | null {
  const url = new URL(location.href);
  const token = url.searchParams.get('token');
  url.searchParams.delete('token');
  history.replaceState(null, '', url);
  return token;
}

export function App() {
  const [access, setAccess] = useState<{ signedIn: boolean; error?: string }>();
  const [isServerDown, setIsServerDown] = useState(false);
  const theme = usePrefs((prefs) => prefs.theme);
  useEffect(() => document.documentElement.setAttribute('data-theme', theme), [theme]);
  useEffect(() => {
    signInWhenUp(takeToken(), () => setIsServerDown(true)).then(
      (signedIn) => setAccess({ signedIn }),
      (error) => setAccess({ signedIn: false, error: messageOf(error) }),
    );
  }, []);
  if (access === undefined) return isServerDown ? <WaitingForServer /> : null;
  if (access.signedIn) return <Shell />;
  return (
    <main className="card mx-auto mt-[15vh] grid max-w-sm gap-3 p-6">
      <h1 className="font-semibold text-xl">Sign in to Flightdeck</h1>
      {access.error && <Note tone="bad">{access.error}</Note>}
      <SignIn onSignedIn={() => setAccess({ signedIn: true })} />
    </main>
  );
}
