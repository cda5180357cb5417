import { Component, lazy, type ReactNode, Suspense, useEffect, useState } from 'react';
import { Route, Switch, useLocation } from 'wouter';
import { signIn } from '../data/api.ts';
import { useFleet, watchFleet } from '../data/fleet.ts';
import { usePrefs } from '../data/prefs.ts';
import { Home } from '../pages/home.tsx';
import { Inbox } from '../pages/inbox.tsx';
import { Form, Questions } from '../ui/dialog.tsx';
import { useKeys } from '../ui/keys.ts';
import { Empty, Field, Loading, Note } from '../ui/parts.tsx';
import { Away } from './away.tsx';
import { Sidebar } from './sidebar.tsx';
import { Toasts } from './toasts.tsx';
import { TopBar } from './top-bar.tsx';

const NewRun = lazy(() => import('../pages/new-run.tsx'));
const AllTasks = lazy(() => import('../pages/all-tasks.tsx'));
const Project = lazy(() => import('../project/project.tsx'));
const Settings = lazy(() => import('../settings/settings.tsx'));
const RunPage = lazy(() => import('../run/run-page.tsx'));
const Palette = lazy(() => import('./palette.tsx'));

/** A page that breaks, or whose code is gone after an upgrade, leaves the rest standing. */
class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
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
  const loaded = useFleet(({ link }) => link !== 'opening');
  const close = () => setOpen(undefined);
  useEffect(watchFleet, []);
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
          {loaded && <Away />}
          <Boundary key={location.split('/', 3).join()}>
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
          </Boundary>
        </main>
      </div>
      <Suspense>{open === 'palette' && <Palette onClose={close} />}</Suspense>
      <Questions />
      <Toasts />
    </div>
  );
}

/** The token leaves the address before anything else sees it. */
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
        verb="Sign in"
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
