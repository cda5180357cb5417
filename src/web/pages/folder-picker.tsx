import { ArrowUp, Folder, FolderGit2 } from 'lucide-react';
import { useState } from 'react';
import { useApi } from '../data/use-api.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Button, Empty, Loading, Omitted } from '../ui/primitives.tsx';
import { isFullPath } from './full-path.ts';

export function FolderPicker({ start, onPick }: { start: string; onPick(path?: string): void }) {
  // `from` is the folder in which this one was chosen. It is the way up from a folder that can't be read.
  const [{ path, from }, setPlace] = useState<{ path?: string; from?: string }>({});
  const near = path === undefined && isFullPath(start) ? start : undefined;
  const { data, error } = useApi('GET /folders', {}, { path, near });
  return (
    <Dialog title="Choose a folder" onClose={() => onPick()}>
      <div className="flex items-center gap-2">
        <Button
          repeats
          label="Up"
          waiting={!data && !error}
          onClick={() => setPlace({ path: data?.parent ?? from ?? '~/' })}
        >
          <ArrowUp />
        </Button>
        <span className="truncate font-mono text-xs">{data?.path ?? path}</span>
      </div>
      <div className="flex h-72 flex-col overflow-y-auto rounded-md border p-1">
        {!data && <Loading error={error} />}
        {data?.folders.length === 0 && <Empty>No folders in here.</Empty>}
        {data?.folders.map(({ name, path, repository }) => (
          <button
            key={name}
            type="button"
            className="item shrink-0 text-text"
            onClick={() => setPlace({ path, from: data.path })}
          >
            {repository ? <FolderGit2 className="text-accent" /> : <Folder className="text-muted" />}
            <span className="truncate">{name}</span>
          </button>
        ))}
        <Omitted count={data?.omitted ?? 0} />
      </div>
      <div className="flex justify-end gap-2">
        <Button onClick={() => onPick()}>Cancel</Button>
        <Button kind="primary" disabled={!data} onClick={() => onPick(data?.path)}>
          Use this folder
        </Button>
      </div>
    </Dialog>
  );
}
