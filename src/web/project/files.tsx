import { File, Folder } from 'lucide-react';
import { Fragment, useState } from 'react';
import { Virtuoso } from 'react-virtuoso';
import { Link } from 'wouter';
import { useApi } from '../data/use-api.ts';
import { CodeLine, LineNumber } from '../ui/code.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Button, Empty, Loading, Omitted } from '../ui/primitives.tsx';
import { useQuery } from '../ui/query.ts';

export function Files({ id }: { id: string }) {
  const [search] = useQuery();
  const path = search.get('path') ?? '';
  const [source, setSource] = useState(false);
  const { data, error } = useApi('GET /projects/:id/files', { id }, { path });
  const hrefOf = (names: string[]) => `/projects/${id}/files?${new URLSearchParams({ path: names.join('/') })}`;
  const names = path.split('/').filter(Boolean);
  const isMarkdown = data?.kind === 'file' && /\.(md|markdown)$/i.test(path);
  return (
    <div className="card overflow-hidden">
      <div className="flex h-10 items-center gap-1.5 border-b pr-1.5 pl-3.5 font-mono text-xs">
        <Link href={hrefOf([])} className="text-accent">
          root
        </Link>
        {names
          .map((name, i) => ({ name, href: hrefOf(names.slice(0, i + 1)) }))
          .map(({ name, href }) => (
            <Fragment key={href}>
              /{' '}
              <Link href={href} className="truncate text-accent">
                {name}
              </Link>
            </Fragment>
          ))}
        {isMarkdown && (
          <Button kind="quiet" className="ml-auto font-sans" onClick={() => setSource(!source)}>
            {source ? 'Preview' : 'Source'}
          </Button>
        )}
      </div>
      {!data && <Loading error={error} />}
      {data?.kind === 'other' && <Empty>{data.why}</Empty>}
      {data?.kind === 'folder' && (
        <div className="divide-y">
          {data.entries.map(({ name, folder }) => (
            <Link key={name} href={hrefOf([...names, name])} className="row hover:bg-hover">
              {folder ? <Folder className="text-accent" /> : <File className="text-muted" />}{' '}
              <span className="truncate">{name}</span>
            </Link>
          ))}
          <Omitted count={data.omitted} />
        </div>
      )}
      {data?.kind === 'file' &&
        (isMarkdown && !source ? (
          <div className="p-6">
            <Markdown text={data.text} />
          </div>
        ) : (
          <Virtuoso
            style={{ height: '60vh' }}
            data={data.text.split('\n')}
            itemContent={(i, text) => (
              <div className="flex gap-2 font-mono text-xs leading-6">
                <LineNumber of={i + 1} />
                <CodeLine path={path} text={text} />
              </div>
            )}
          />
        ))}
    </div>
  );
}
