import ReactMarkdown, { type Components } from 'react-markdown';
import gfm from 'remark-gfm';

/** Parsing is slow on some very long or deeply nested texts, and they are no prose anyway. */
const isProse = (text: string) => text.length < 200_000 && !/[>[*_]{200}|(?:[>*-] ){100}/.test(text);

const link = (href: string | undefined, text: React.ReactNode) =>
  /^https?:/i.test(href ?? '') ? (
    <a href={href} target="_blank" rel="noreferrer">
      {text}
    </a>
  ) : (
    <span>{text}</span>
  );

/** HTML stays text, and an image is only a link, so that nothing is loaded. */
const COMPONENTS: Components = {
  a: ({ href, children }) => link(href, children),
  img: ({ src, alt }) => link(src, `[image: ${alt}]`),
  input: ({ checked }) => (
    <span role="img" aria-label={checked ? 'done' : 'to do'}>
      {checked ? '☑' : '☐'}
    </span>
  ),
};

export default function Rendered({ text }: { text: string }) {
  return isProse(text) ? (
    <ReactMarkdown remarkPlugins={[gfm]} components={COMPONENTS}>
      {text}
    </ReactMarkdown>
  ) : (
    <p>{text}</p>
  );
}
