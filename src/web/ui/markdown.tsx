import { lazy, memo, Suspense } from 'react';

const Rendered = lazy(() => import('./rendered.tsx'));

/** Until the renderer has loaded, the text is shown as it is. */
export const Markdown = memo(({ text }: { text: string }) => (
  <div className="prose">
    <Suspense fallback={<p>{text}</p>}>
      <Rendered text={text} />
    </Suspense>
  </div>
));
