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
