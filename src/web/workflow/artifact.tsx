import { CodeLine } from '../ui/code.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Scroll } from '../ui/parts.tsx';

const MOST_COLOURED_LINES = 1500;

/** JSON that came on one line is spread out, unless that would round a number. */
function spread(text: string): string {
  try {
    return text.includes('\n') || /\d{16}/.test(text) ? text : JSON.stringify(JSON.parse(text), null, 2);
  } catch {
    return text;
  }
}

export function Code({ path, text }: { path: string; text: string }) {
  const rows = (/\.json$/i.test(path) ? spread(text) : text).split('\n');
  return (
    <Scroll className="max-h-[32rem] rounded-md border bg-page p-3 font-mono text-xs leading-5">
      {rows.length > MOST_COLOURED_LINES ? (
        <div className="wrap-anywhere whitespace-pre-wrap">{rows.join('\n')}</div>
      ) : (
        rows.map((row, i) => (
          <div key={i} className="flex min-h-5">
            <CodeLine path={path} text={row} />
          </div>
        ))
      )}
    </Scroll>
  );
}

/** Markdown is rendered. All else, HTML too, is shown as text. */
export const Artifact = ({ path, text }: { path: string; text: string }) =>
  /\.(md|markdown)$/i.test(path) ? (
    <div className="rounded-md border px-4 py-3">
      <Markdown text={text} />
    </div>
  ) : (
    <Code path={path} text={text} />
  );
