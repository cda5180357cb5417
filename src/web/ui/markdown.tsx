import { lazy, memo, Suspense } from 'react';

const MarkdownRenderer = lazy(() => import('./markdown-renderer.tsx'));

/** Until the renderer has loaded, the text is shown as it is. */
export const Markdown = memo(({ text }: { text: string }) => (
  <div className="prose">
    <Suspense fallback={<p>{text}</p>}>
      <MarkdownRenderer text={text} />
    </Suspense>
  </div>
));

/** The user's own words, as typed and as the agents get them. Markdown would show `__init__.py` as a bold word. */
export const AsTyped = ({ text }: { text: string }) => <p className="wrap-anywhere whitespace-pre-wrap">{text}</p>;
