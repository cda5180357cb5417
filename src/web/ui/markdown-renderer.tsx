import ReactMarkdown, { type Components } from 'react-markdown';
import gfm from 'remark-gfm';

/** Parsing can be very slow on huge or deeply nested texts, so those are shown as plain text. */
const isSafeToParse = (text: string) => text.length < 200_000 && !/[>[*_]{200}|(?:[>*-] ){100}/.test(text);

const link = (href: string | undefined, text: React.ReactNode) =>
  /^https?:/i.test(href ?? '') ? (
    <a href={href} target="_blank" rel="noreferrer">
      {text}
    </a>
  ) : (
    <span>{text}</span>
  );

/** Images become links, so that an agent's text can't make the browser load anything. Raw HTML is shown as text. */
const COMPONENTS: Components = {
  a: ({ href, children }) => link(href, children),
  img: ({ src, alt }) => link(src, `[image: ${alt}]`),
  input: ({ checked }) => (
    <span role="img" aria-label={checked ? 'done' : 'to do'}>
      {checked ? '☑' : '☐'}
    </span>
  ),
};

export default function MarkdownRenderer({ text }: { text: string }) {
  return isSafeToParse(text) ? (
    <ReactMarkdown remarkPlugins={[gfm]} components={COMPONENTS}>
      {text}
    </ReactMarkdown>
  ) : (
    <p>{text}</p>
  );
}
