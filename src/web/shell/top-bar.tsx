import { Menu, Pause, Play } from 'lucide-react';
import { Fragment, useEffect } from 'react';
import { Link, useLocation } from 'wouter';
import { plural } from '../../core/base/text.ts';
import type { Concern } from '../../views/summary.ts';
import { call, withErrorToast } from '../data/api.ts';
import { useConcerns } from '../data/concerns.ts';
import { useConnection, useSummaries } from '../data/summaries.ts';
import { type Tone, toneStyle } from '../ui/format.ts';
import { Button, Dot } from '../ui/primitives.tsx';
import { Dismiss } from './dismiss.tsx';
import { PAGE_NAMES } from './page-names.ts';

const LIGHT_TONE: Record<string, Tone> = { green: 'ok', yellow: 'warn', red: 'bad' };
const NOT_CONNECTED = {
  opening: { light: 'yellow', text: 'Connecting…' },
  down: { light: 'red', text: 'The server does not answer. Trying again…' },
  signed_out: { light: 'red', text: 'You are signed out' },
};

const capitalize = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);

function useBreadcrumbs(): [label: string, href: string][] {
  const [location] = useLocation();
  const { runs, projects } = useSummaries();
  const [, area = '', id = '', view] = location.split('/');
  const run = area === 'runs' ? runs.find(({ runId }) => runId === id) : undefined;
  const project = projects.find((each) => (area === 'projects' ? each.id === id : each.dir === run?.project));
  const crumbs: [string | false | undefined, string][] = [
    [PAGE_NAMES[`/${area}`], `/${area}`],
    [project?.name, `/projects/${project?.id}`],
    [area === 'runs' && `Run ${id}`, `/runs/${id}`],
    [capitalize((area === 'settings' ? id : view) ?? ''), location],
  ];
  return crumbs.flatMap(([label, href]) => (label ? [[label, href] as [string, string]] : []));
}

/** The status light in the top bar. It is green only if the server is connected and nothing needs the user. */
function useAttention(): { light: string; text: string; href: string; concern?: Concern } {
  const { runs, paused } = useSummaries();
  const connection = useConnection();
  const [first, ...more] = useConcerns();
  const running = runs.filter(({ status }) => status === 'running').length;
  if (connection !== 'up') return { ...NOT_CONNECTED[connection], href: '/' };
  if (first)
    return {
      concern: first,
      light: first.light,
      text: `${more.length > 0 ? `(${more.length + 1}) ` : ''}${first.text}`,
      href: first.asks ? '/inbox' : `/runs/${first.runId}`,
    };
  if (paused) {
    const text = running > 0 ? `Paused, except for ${plural(running, 'run')}` : 'Everything is paused';
    return { light: 'yellow', text, href: '/' };
  }
  return {
    light: 'green',
    text: running > 0 ? `${plural(running, 'run')} going well` : 'Nothing needs you',
    href: '/',
  };
}

export function TopBar({ onMenu }: { onMenu(): void }) {
  const crumbs = useBreadcrumbs();
  const { light, text, href, concern } = useAttention();
  const paused = useSummaries((summaries) => summaries.paused);
  const tone = LIGHT_TONE[light] ?? 'ok';
  const title = `${light === 'green' ? '' : '● '}${crumbs.map(([label]) => label).join(' · ')} · Flightdeck`;
  useEffect(() => {
    document.title = title;
  }, [title]);
  return (
    <header className="flex h-11 shrink-0 items-center gap-2 border-b bg-surface px-2 md:pl-4">
      <Button kind="quiet" label="Menu" className="md:hidden" onClick={onMenu}>
        <Menu />
      </Button>
      <nav aria-label="Breadcrumbs" className="mr-auto flex shrink-0 items-center gap-1.5 text-muted">
        {crumbs.map(([label, to], i) => (
          <Fragment key={to + label}>
            {i > 0 && (
              <span aria-hidden className="max-sm:hidden">
                /
              </span>
            )}
            <Link
              href={to}
              className="max-w-48 truncate last:font-medium last:text-text hover:text-text max-sm:not-last:hidden"
            >
              {label}
            </Link>
          </Fragment>
        ))}
      </nav>
      <div role="status" aria-label="Attention" data-light={light} className="min-w-0 max-w-xl">
        <Link
          href={href}
          className="tinted flex items-center gap-2 rounded-full px-3 py-1 font-medium text-xs"
          style={toneStyle(tone)}
        >
          <Dot tone={tone} /> <span className="truncate">{text}</span>
        </Link>
      </div>
      {concern && <Dismiss concern={concern} />}
      <Button
        kind="quiet"
        label={paused ? 'Lift the pause' : 'Pause everything'}
        onClick={() => withErrorToast(call('POST /pause', {}, { paused: !paused }))}
      >
        {paused ? <Play /> : <Pause />}
      </Button>
    </header>
  );
}
