import { useLayoutEffect, useRef } from 'react';
import { draftOf, setDraft, useDraft } from '../data/drafts.ts';
import { clearUnanswered, useIsUnanswered } from '../data/unanswered.ts';
import { defaultsOf, editsOf, type Fields, labelOf, showEdits } from './form-fields.ts';

/** A field that the user has edited, and that was changed elsewhere meanwhile. `text` is what it holds there. */
export interface Conflict {
  name: string;
  label: string;
  text: string;
}

/** Keeps a form's edits in the draft with this key, and shows them in its fields. Without a key it keeps nothing. */
export function useFormDraft(key: string | undefined) {
  const formRef = useRef<HTMLFormElement>(null);
  const edits = useDraft<Fields>(key ?? '');
  /** The draft that holds, for each edited field, the stored value that the user last saw. */
  const seenKey = `seen before ${key}`;
  // The draft is made from the fields, so they must always hold it, also when another tab has changed it.
  useLayoutEffect(() => {
    if (key && formRef.current) showEdits(formRef.current, edits ?? {});
  });

  function store(edited: Fields | undefined, known: Fields): void {
    if (!key) return;
    setDraft(seenKey, edited && Object.fromEntries(Object.keys(edited).map((name) => [name, known[name]])));
    setDraft(key, edited);
    clearUnanswered([key]);
  }

  return {
    formRef,
    exists: edits !== undefined,
    isUnanswered: useIsUnanswered(key ?? '') && edits !== undefined,
    keep: (form: HTMLFormElement) =>
      store(editsOf(form), { ...defaultsOf(form), ...(edits && draftOf<Fields>(seenKey)) }),
    discard: () => store(undefined, {}),
    /** Returns each conflict once, since the user is then shown it. */
    takeConflicts(form: HTMLFormElement, stored: Fields): Conflict[] {
      const [edited, seen] = [editsOf(form), draftOf<Fields>(seenKey) ?? {}];
      const changed = Object.entries(stored).filter(
        ([name, text]) => name in seen && text !== seen[name] && text !== edited?.[name],
      );
      if (changed.length > 0) store(edited, { ...seen, ...stored });
      return changed.map(([name, text]) => ({ name, label: labelOf(form, name), text }));
    },
  };
}
