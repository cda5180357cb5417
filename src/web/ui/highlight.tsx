import { common, createLowlight } from 'lowlight';
import type { ReactNode } from 'react';

const lowlight = createLowlight(common);
type Part = ReturnType<typeof lowlight.highlight>['children'][number];

function render(part: Part, key: number): ReactNode {
  if (part.type !== 'element') return 'value' in part ? part.value : null;
  return (
    <span key={key} className={[part.properties.className].flat().join(' ')}>
      {part.children.map(render)}
    </span>
  );
}

/** One line of code, coloured by its file's extension. */
export default function Highlight({ path, text }: { path: string; text: string }) {
  const language = path.replace(/.*[./]/, '').toLowerCase();
  return text.length < 1000 && lowlight.registered(language)
    ? lowlight.highlight(language, text).children.map(render)
    : text;
}
