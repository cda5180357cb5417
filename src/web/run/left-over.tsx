import type { ReactNode } from 'react';
import { setDraft } from '../data/drafts.ts';
import { Button, Note, Scroll } from '../ui/primitives.tsx';

interface Props {
  label: string;
  draftKey: string;
  /** What the draft holds. */
  text?: string;
  /** Says why the draft is shown here. */
  children: ReactNode;
}

/** A draft that no form or dialog shows any more, to be copied or discarded. */
export const LeftOverDraft = ({ label, draftKey, text, children }: Props) => (
  <section aria-label={label} className="px-4 pt-2">
    <Note tone="warn">
      <div className="flex items-center justify-between gap-2">
        <span className="min-w-0">{children}</span>
        <Button onClick={() => setDraft(draftKey, undefined)}>Discard</Button>
      </div>
      <Scroll className="max-h-[15vh] text-text">{text}</Scroll>
    </Note>
  </section>
);
