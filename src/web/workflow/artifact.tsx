import { CodeLine } from '../ui/code.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Scroll } from '../ui/primitives.tsx';

const MAX_COLOURED_LINES = 1500;

/** Indents JSON that is on one line, unless it has a number so long that parsing would round it. */
function indentJson(text: string): string {
  try {
    return text.includes('\n') || /\d{16}/.test(text) ? text : JSON.stringify(JSON.parse(text), null, 2);
  } catch {
    return text;
  }
}

export function Code({ path, text }: { path: string; text: string }) {
  const rows = (/\.json$/i.test(path) ? indentJson(text) : text).split('\n');
  return (
    <Scroll className="max-h-[32rem] rounded-md border bg-page p-3 font-mono text-xs leading-5">
      {rows.length > MAX_COLOURED_LINES ? (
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

/** Renders Markdown files. Every other file, including HTML, is shown as source text. */
export const Artifact = ({ path, text }: { path: string; text: string }) =>
  /\.(md|markdown)$/i.test(path) ? (
    <div className="rounded-md border px-4 py-3">
      <Markdown text={text} />
    </div>
  ) : (
    <Code path={path} text={text} />
  );
