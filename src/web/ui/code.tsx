import { lazy, memo, Suspense } from 'react';
import { clip } from '../../core/base/text.ts';

const Highlight = lazy(() => import('./highlight.tsx'));

export const CodeLine = memo(({ path, text }: { path: string; text: string }) => (
  <span className="min-w-0 flex-1 whitespace-pre-wrap wrap-anywhere pr-3 [tab-size:4]">
    <Suspense fallback={clip(text, 5000)}>
      <Highlight path={path} text={clip(text, 5000)} />
    </Suspense>
  </span>
));

export const LineNumber = ({ of }: { of?: number }) => (
  <span className="w-11 shrink-0 select-none pr-2 text-right text-muted max-sm:w-9 max-sm:pr-1">{of}</span>
);
