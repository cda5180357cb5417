import { useState } from 'react';
import { Virtuoso } from 'react-virtuoso';
import type { Failure } from '../../core/base/outcomes.ts';
import { useApi } from '../data/use-api.ts';
import { useRun } from '../run/context.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Button, Loading, Scroll } from '../ui/primitives.tsx';

/** Long text, with a search of its lines and a download. */
export function TextDialog({
  title,
  text,
  error,
  onClose,
}: {
  title: string;
  text?: string;
  error?: string;
  onClose(): void;
}) {
  const [query, setQuery] = useState('');
  const lines = (text ?? '')
    .split('\n')
    .flatMap((line, i) => (line.toLowerCase().includes(query.toLowerCase()) ? [{ line, number: i + 1 }] : []));
  function download() {
    const href = URL.createObjectURL(new Blob([text ?? ''], { type: 'text/plain' }));
    Object.assign(document.createElement('a'), { href, download: `${title.replace(/\W+/g, '-')}.log` }).click();
    URL.revokeObjectURL(href);
  }
  return (
    <Dialog title={title} wide onClose={onClose}>
      <div className="flex gap-2">
        <input
          type="search"
          aria-label="Search the log"
          placeholder="Search…"
          className="input"
          value={query}
          onChange={({ target }) => setQuery(target.value)}
        />
        <Button onClick={download} disabled={text === undefined}>
          Download
        </Button>
        <Button onClick={onClose}>Close</Button>
      </div>
      {text === undefined ? (
        <Loading error={error} />
      ) : (
        <Virtuoso
          className="rounded-md border bg-page font-mono text-xs"
          style={{ height: '55vh' }}
          data={lines}
          itemContent={(_, { line, number }) => (
            <div className="flex gap-3 px-2 leading-5">
              <span className="w-10 shrink-0 select-none text-right text-muted">{number}</span>
              <span className="min-w-0 whitespace-pre-wrap break-all">{line.slice(0, 5000)}</span>
            </div>
          )}
        />
      )}
    </Dialog>
  );
}

export function FailureLog({ failure: { excerpt, log, command } }: { failure: Failure }) {
  const { run } = useRun();
  const [open, setOpen] = useState(false);
  const { data, error } = useApi(open ? 'GET /runs/:id/logs/:name' : undefined, {
    id: run.id,
    name: log?.replace(/.*[\\/]/, '') ?? '',
  });
  return (
    <div className="grid grid-cols-1 gap-1">
      {excerpt && <Scroll className="code max-h-48">{excerpt}</Scroll>}
      {log && (
        <Button kind="quiet" className="justify-self-start" onClick={() => setOpen(true)}>
          Open the log
        </Button>
      )}
      {open && (
        <TextDialog
          title={`${command}${data?.cut ? ' (the last megabyte)' : ''}`}
          text={data?.text}
          error={error}
          onClose={() => setOpen(false)}
        />
      )}
    </div>
  );
}
