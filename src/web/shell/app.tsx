import { Component, lazy, type ReactNode, Suspense, useEffect, useState } from 'react';
import { Route, Switch, useLocation } from 'wouter';
import { signIn } from '../data/api.ts';
import { usePrefs } from '../data/prefs.ts';
import { useSummaries, watchSummaries } from '../data/summaries.ts';
import { Home } from '../pages/home.tsx';
import { Inbox } from '../pages/inbox.tsx';
import { Form, QuestionDialog } from '../ui/dialog.tsx';
import { useKeys } from '../ui/keys.ts';
import { Empty, Field, Loading, Note } from '../ui/primitives.tsx';
import { AwaySummary } from './away-summary.tsx';
import { Sidebar } from './sidebar.tsx';
import { Toasts } from './toasts.tsx';
import { TopBar } from './top-bar.tsx';

const NewRun = lazy(() => import('../pages/new-run.tsx'));
const AllTasks = lazy(() => import('../pages/all-tasks.tsx'));
const Project = lazy(() => import('../project/project.tsx'));
const Settings = lazy(() => import('../settings/settings.tsx'));
const RunPage = lazy(() => import('../run/run-page.tsx'));
const Palette = lazy(() => import('./palette.tsx'));

/** Keeps the rest of the app working when a page throws, or when its code is gone after an upgrade. */
class ErrorBoundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};
  static getDerivedStateFromError = (error: Error) => ({ error });
  override render() {
    return this.state.error ? (
      <Loading error={`This page could not be shown (${this.state.error.message}). Reload to try again.`} />
    ) : (
      this.props.children
    );
  }
}

function Shell() {
  const [location] = useLocation();
  const [open, setOpen] = useState<'palette' | 'sidebar'>();
  const loaded = useSummaries(({ connection }) => connection !== 'opening');
  const close = () => setOpen(undefined);
  useEffect(watchSummaries, []);
  useKeys((event) => {
    if (event.key !== 'k' || !(event.ctrlKey || event.metaKey)) return false;
    setOpen(open === 'palette' ? undefined : 'palette');
    return true;
  });
  return (
    <div className="flex h-dvh">
      <Sidebar open={open === 'sidebar'} onClose={close} onSearch={() => setOpen('palette')} />
      <div className="flex min-w-0 flex-1 flex-col">
        <TopBar onMenu={() => setOpen('sidebar')} />
        <main className="flex min-h-0 flex-1 flex-col">
          {loaded && <AwaySummary />}
          <ErrorBoundary key={location.split('/', 3).join()}>
            <Suspense>
              {loaded && (
                <Switch>
                  <Route path="/" component={Home} />
                  <Route path="/inbox" component={Inbox} />
                  <Route path="/new" component={NewRun} />
                  <Route path="/tasks" component={AllTasks} />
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
      <Suspense>{open === 'palette' && <Palette onClose={close} />}</Suspense>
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
  const [access, setAccess] = useState<'in' | 'out' | 'wrong'>();
  const theme = usePrefs((prefs) => prefs.theme);
  useEffect(() => document.documentElement.setAttribute('data-theme', theme), [theme]);
  useEffect(() => void signIn(takeToken()).then((ok) => setAccess(ok ? 'in' : 'out')), []);
  if (access === undefined) return null;
  if (access === 'in') return <Shell />;
  return (
    <main className="card mx-auto mt-[15vh] grid max-w-sm gap-3 p-6">
      <h1 className="font-semibold text-xl">Sign in to Flightdeck</h1>
      <Form
        submitLabel="Sign in"
        onSubmit={async ({ token = '' }) =>
          setAccess((await signIn(token.trim().replace(/.*token=/, '')).catch(() => false)) ? 'in' : 'wrong')
        }
      >
        <Field label="Token" hint="Run flightdeck in a terminal: it prints a link that signs you in.">
          <input name="token" type="password" className="input" required />
        </Field>
        {access === 'wrong' && <Note tone="bad">That is not this server's token.</Note>}
      </Form>
    </main>
  );
}
