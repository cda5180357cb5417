import { Play } from 'lucide-react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import { dotted } from '../../core/base/text.ts';
import type { Api } from '../../server/api.ts';
import { call, withErrorToast } from '../data/api.ts';
import { toast } from '../data/toasts.ts';
import { useApi } from '../data/use-api.ts';
import type { Tone } from '../ui/format.ts';
import { Badge, Button, Card, Loading, Note } from '../ui/primitives.tsx';
import { InstallAdapter } from './install-adapter.tsx';

export async function runDemo(): Promise<void> {
  const page = location.pathname;
  const report = await withErrorToast(call('POST /demo', {}, { asks: true }));
  if (!report) return;
  const href = `/runs/${report.runId}`;
  if (location.pathname === page) navigate(href);
  else toast('The demo has started.', 'ok', href);
}

const PROVIDER_STATUS: Record<Api['GET /doctor']['providers'][number]['status'], [string, Tone]> = {
  signed_in: ['Signed in', 'ok'],
  installed: ['Installed', 'ok'],
  signed_out: ['Signed out', 'warn'],
  broken: ['Broken', 'bad'],
  needs_adapter: ['Needs its adapter', 'warn'],
  missing: ['Not installed', 'muted'],
};

export function ProviderStatus() {
  const { data, error, reload } = useApi('GET /doctor');
  const fault = data?.git.fault ?? data?.config.fault;
  return (
    <Card
      title="Agents on this machine"
      action={
        <Button kind="quiet" onClick={reload}>
          Look again
        </Button>
      }
    >
      {!data && <Loading error={error} />}
      {fault && (
        <div className="p-3">
          <Note tone="bad">{fault}</Note>
        </div>
      )}
      <ul className="divide-y">
        {data?.providers.map(({ id, name, status, version, model, fault, cure, offer }) => (
          <li key={id} className="row flex-wrap gap-y-1">
            <span className="w-36 font-medium max-sm:flex-1">{name}</span>
            <span className="min-w-0 flex-1 select-text break-words font-mono text-muted text-xs max-sm:order-last max-sm:basis-full">
              {dotted(version, model, fault, !offer && cure)}
            </span>
            <Badge tone={PROVIDER_STATUS[status][1]}>{PROVIDER_STATUS[status][0]}</Badge>
            {offer && <InstallAdapter offer={offer} label="Install the adapter" onInstalled={reload} />}
          </li>
        ))}
      </ul>
    </Card>
  );
}

const STEPS = [
  ['Describe a task', 'A lead reads your repository and plans the work as a graph.'],
  ['Watch and steer', 'Agents build in parallel, each in its own worktree. You are asked only when it matters.'],
  ['Review and apply', 'Work lands on a branch once your checks pass. Your files change only when you apply it.'],
];

export function Guide() {
  return (
    <>
      <section className="card grid gap-6 p-6 md:p-8">
        <div className="grid gap-2">
          <h1 className="font-semibold text-2xl tracking-tight">
            Hand a task to a crew. Get back a branch you can trust.
          </h1>
          <p className="text-muted">The demo needs no account: a scripted crew works on a small real repository.</p>
        </div>
        <div className="flex gap-2">
          <Button kind="primary" onClick={runDemo}>
            <Play /> Run the demo
          </Button>
          <Link href="/new" className="btn">
            Start a real run
          </Link>
        </div>
        <ol className="grid gap-5 border-t pt-6 sm:grid-cols-3">
          {STEPS.map(([title, text], i) => (
            <li key={title} className="grid content-start gap-1">
              <span className="font-semibold">
                <span className="mr-1.5 text-accent">{i + 1}</span>
                {title}
              </span>
              <span className="text-muted">{text}</span>
            </li>
          ))}
        </ol>
      </section>
      <ProviderStatus />
    </>
  );
}
