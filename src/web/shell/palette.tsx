import { Command } from 'cmdk';
import { useEffect, useRef, useState } from 'react';
import { useLocation } from 'wouter';
import type { Api } from '../../server/api.ts';
import { call, withErrorToast } from '../data/api.ts';
import { usePrefs } from '../data/prefs.ts';
import { useProjectNames, useSummaries } from '../data/summaries.ts';
import { useApi } from '../data/use-api.ts';
import { runDemo } from '../pages/guide.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { PAGE_NAMES } from './page-names.ts';

type Hit = Api['GET /search'][number];

/** The text around a hit, on as many lines as it needs. */
function Excerpt({ hit: { text, match: [from, to] = [0, 0] } }: { hit: Hit }) {
  return (
    <span className="wrap-anywhere min-w-0 flex-1 basis-full whitespace-normal text-text">
      {text.slice(0, from)}
      <mark className="rounded-xs bg-accent/20 font-semibold text-text">{text.slice(from, to)}</mark>
      {text.slice(to)}
    </span>
  );
}

function hrefOfHit({ runId, kind, about, at }: Hit): string {
  if (kind === 'task') return `/runs/${runId}/tasks?${new URLSearchParams({ task: about })}`;
  if (kind === 'activity') return `/runs/${runId}/control`;
  if (kind === 'decision') return `/runs/${runId}/chat/-decisions`;
  const query = new URLSearchParams({ at: String(at), ...(kind === 'message' && { from: about }) });
  return `/runs/${runId}/chat/${about === 'user' ? 'lead' : about}?${query}`;
}

/** It is part of the first load, so that no key typed after Ctrl+K reaches the page behind it. */
export function Palette({ onClose }: { onClose(): void }) {
  const [, navigate] = useLocation();
  const [text, setText] = useState('');
  const input = useRef<HTMLInputElement>(null);
  // Opening the dialog gives the focus to the element around the input.
  useEffect(() => input.current?.focus(), []);
  const q = text.trim().slice(0, 500);
  const { runs, projects, paused } = useSummaries();
  const nameOf = useProjectNames();
  // One Chinese character can be a whole word.
  const searches = q.length > 1 || /\p{sc=Han}/u.test(q);
  const { data: hits, error } = useApi(searches ? 'GET /search' : undefined, {}, { q });
  /** With an `id`, the entry stays selected while others come and go. */
  type Entry = { id?: string; label: string; hint?: string; hit?: Hit; act(): unknown };
  const to = (label: string, href: string, hint?: string): Entry => ({
    id: href,
    label,
    hint,
    act: () => navigate(href),
  });
  const matching = (entries: Entry[]) =>
    entries.filter(({ label, hint }) => `${label} ${hint ?? ''}`.toLowerCase().includes(q.toLowerCase()));
  const groups = {
    'Go to': matching([
      ...Object.entries(PAGE_NAMES).map(([href, label]) => to(label, href)),
      ...projects.map(({ id, name }) => to(name, `/projects/${id}`, 'project')),
      ...runs.map(({ runId, title, project }) => to(title, `/runs/${runId}`, `${nameOf(project)} ${runId}`)),
    ]),
    Do: matching([
      { label: 'Run the demo', act: runDemo },
      {
        label: paused ? 'Lift the pause' : 'Pause everything',
        act: () => withErrorToast(call('POST /pause', {}, { paused: !paused })),
      },
      ...(['light', 'dark', 'system'] as const).map((theme) => ({
        label: `Use the ${theme} theme`,
        act: () => usePrefs.setState({ theme }),
      })),
    ]),
    Found: (hits ?? []).map(
      (hit): Entry => ({ ...to(hit.text, hrefOfHit(hit), `${hit.kind} · ${hit.about}`), id: undefined, hit }),
    ),
  };
  return (
    <Dialog title="Search and commands" bare onClose={onClose}>
      <Command shouldFilter={false} label="Search and commands">
        <Command.Input
          ref={input}
          value={text}
          onValueChange={setText}
          placeholder="Search all runs, or type a command…"
          className="h-12 w-full border-b px-4 outline-none"
        />
        <Command.List className="max-h-96 overflow-y-auto p-1.5 [&_[cmdk-group-heading]]:px-2 [&_[cmdk-group-heading]]:py-1 [&_[cmdk-group-heading]]:text-muted [&_[cmdk-group-heading]]:text-xs">
          {!error && (
            <Command.Empty className="p-6 text-center text-muted">
              {searches && !hits ? 'Searching…' : 'Nothing was found.'}
            </Command.Empty>
          )}
          {Object.entries(groups)
            .filter(([, entries]) => entries.length > 0)
            .map(([heading, entries]) => (
              <Command.Group key={heading} heading={heading}>
                {entries
                  .map((entry, i) => ({ ...entry, id: entry.id ?? heading + i }))
                  .map(({ id, label, hint, hit, act }) => (
                    <Command.Item
                      key={id}
                      value={id}
                      onSelect={() => {
                        onClose();
                        act();
                      }}
                      className={`item cursor-pointer ${hit ? 'h-auto flex-wrap gap-y-0 py-1.5' : ''}`}
                    >
                      {hit ? <Excerpt hit={hit} /> : <span className="mr-auto truncate text-text">{label}</span>}
                      <span className={`shrink-0 truncate text-xs ${hit ? 'max-w-full' : 'max-w-2/5'}`}>{hint}</span>
                    </Command.Item>
                  ))}
              </Command.Group>
            ))}
        </Command.List>
        {error && (
          <p role="alert" className="px-4 pb-3 text-bad">
            The search failed. {error}
          </p>
        )}
      </Command>
    </Dialog>
  );
}
