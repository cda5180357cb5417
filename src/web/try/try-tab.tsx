import { ExternalLink, Play, Square } from 'lucide-react';
import { useLayoutEffect, useRef, useState } from 'react';
import { dotted, oneLine } from '../../core/base/text.ts';
import type { Api } from '../../server/api.ts';
import { call, withErrorToast } from '../data/api.ts';
import { useApi, usePolling } from '../data/use-api.ts';
import { useRun } from '../run/context.ts';
import type { Tone } from '../ui/format.ts';
import { Badge, Button, Empty, Filter, Loading, Note } from '../ui/primitives.tsx';
import { useProblems } from '../ui/problems.tsx';
import { useQuery } from '../ui/query.ts';
import { linkToDevServer } from './link.ts';

type Server = NonNullable<Api['GET /runs/:id/dev']['server']>;

const POLL_MS = 1000;
/** Within this distance of its end, the log follows new output. */
const FOLLOW_PX = 40;

const STATUS: Record<Server['status'], [label: string, tone: Tone]> = {
  preparing: ['Setting up', 'info'],
  running: ['Running', 'ok'],
  stopped: ['Stopped', 'muted'],
  ended: ['Ended', 'bad'],
};

function Log({ text }: { text: string }) {
  const element = useRef<HTMLPreElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (follows.current && text) element.current?.scrollTo({ top: element.current.scrollHeight });
  }, [text]);
  return (
    <pre
      ref={element}
      role="log"
      aria-label="Output"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard scrolls only what it can focus.
      tabIndex={0}
      className="code min-h-24 flex-1"
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        follows.current = scrollHeight - scrollTop - clientHeight < FOLLOW_PX;
      }}
    >
      {text || <span className="text-muted">No output from the server. That of set-up is shown only if it fails.</span>}
    </pre>
  );
}

function ServerFacts({ server: { status, command, commit, taskId, ending, log } }: { server: Server }) {
  const { run } = useRun();
  const [label, tone] = STATUS[status];
  const landed = taskId === undefined ? run.head : run.tasks.get(taskId)?.commit;
  const isBehind = status === 'running' && landed !== undefined && commit !== landed;
  return (
    <>
      <div role="status" className="flex flex-wrap items-center gap-2 text-muted text-xs">
        <Badge tone={tone}>{label}</Badge>
        <span className="min-w-0 break-all font-mono">{dotted(command, taskId, commit.slice(0, 7))}</span>
        {isBehind && `${taskId ?? 'More work'} has landed since. Stop the server and start it again to see that.`}
      </div>
      {ending && <Note tone="bad">{ending}</Note>}
      <Log text={log} />
    </>
  );
}

/** Starts the project's dev server on the run's result or on one task, and shows its output. */
export default function TryTab() {
  const { run, report, replaying } = useRun();
  const [search, setSearch] = useQuery();
  const { attempt, setProblems, note } = useProblems();
  const loaded = useApi('GET /runs/:id/dev', { id: run.id });
  const { data, error, reload } = loaded;
  const server = data?.server;
  const isActive = server?.status === 'preparing' || server?.status === 'running';
  const started = report.tasks.filter(({ branch }) => branch);
  // Until the user chooses again, the choice stays that of the last server.
  const chosen = search.has('whole') ? undefined : (search.get('task') ?? server?.taskId);
  const task = isActive ? server.taskId : started.find(({ id }) => id === chosen)?.id;
  usePolling(loaded, isActive ? POLL_MS : POLL_MS * 5);

  // A refusal is about what was chosen, as it was then.
  const choice = dotted(task, started.find(({ id }) => id === task)?.status);
  const [lastChoice, setLastChoice] = useState(choice);
  if (choice !== lastChoice) {
    setLastChoice(choice);
    setProblems([]);
  }

  async function start() {
    await attempt(call('POST /runs/:id/dev', { id: run.id }, { task }));
    reload();
  }

  if (replaying) return <Empty>Leave the replay to try the result.</Empty>;
  // A dev server ends when Flightdeck does, so what was last heard of it may no longer hold.
  if (!data || error) return <Loading error={error} />;
  const link = server?.url && linkToDevServer(server.url, location.hostname);
  return (
    <div className="flex min-h-0 flex-1 flex-col gap-3 p-4">
      <div className="flex flex-wrap items-center gap-1.5">
        <fieldset disabled={isActive}>
          <Filter
            all="The whole run"
            options={started.map(({ id, title }): [string, string] => [id, oneLine(title, 60)])}
            value={task ?? ''}
            onChange={(id) => setSearch({ task: id, whole: id ? '' : 'yes' })}
          />
        </fieldset>
        {isActive ? (
          <Button onClick={() => withErrorToast(call('DELETE /runs/:id/dev', { id: run.id })).then(reload)}>
            <Square /> Stop the server
          </Button>
        ) : (
          <Button kind="primary" onClick={start}>
            <Play /> Start the dev server
          </Button>
        )}
        {link && (
          <a className="btn btn-primary" href={link} target="_blank" rel="noreferrer">
            <ExternalLink /> Open {oneLine(link, 60)}
          </a>
        )}
      </div>
      {note}
      {server ? (
        <ServerFacts server={server} />
      ) : (
        <Empty>
          It runs in a checkout of its own, and changes no branch. For a shell there, use{' '}
          <code>flightdeck try {run.id}</code>
        </Empty>
      )}
    </div>
  );
}
