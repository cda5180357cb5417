import { type ReactNode, useEffect, useRef, useState } from 'react';
import { withErrorToast } from '../data/api.ts';
import { draftOf, onDraftChangedElsewhere } from '../data/drafts.ts';
import { MAY_HAVE_ARRIVED } from '../data/unanswered.ts';
import { useOnce } from './clicks.ts';
import { type Conflict, useFormDraft } from './form-draft.ts';
import { editsOf, type Fields, fieldsOf } from './form-fields.ts';
import { Button, Note, Scroll } from './primitives.tsx';
import { scrollIntoViewRef } from './scroll-into-view.ts';

interface Props {
  submitLabel: string;
  cancelLabel?: string;
  /** With it, what is typed is kept until it is discarded or `onSubmit` resolves to true. */
  draftKey?: string;
  /**
   * For a form with a draft that edits something stored: reads what that holds now. A field that the user has left alone
   * is submitted with that value, and one that was also changed elsewhere is shown before it is replaced.
   */
  readStored?(): Promise<Fields>;
  /** `edits` are the fields that the user has changed. */
  onSubmit(fields: Fields, edits: Fields): unknown;
  /** A form without it stays on its page, so it says when it shows a draft, and offers to discard that. */
  onCancel?(): void;
  /** For a form without `onCancel`: called when its draft is discarded here, or ends in another tab. */
  onDiscard?(): void;
  /** The form can't be submitted. */
  disabled?: boolean;
  children?: ReactNode;
}

const Conflicts = ({ of }: { of: Conflict[] }) =>
  of.map(({ label, text }) => (
    <Note key={label} tone="bad">
      “{label}” was changed elsewhere while you edited it. Save again to replace what it holds now:
      <Scroll className="code mt-1 max-h-32 text-text">{text || 'It is empty.'}</Scroll>
    </Note>
  ));

/** A form that passes its fields' values to `onSubmit` by name, and can't be submitted again until that has finished. */
export function Form(props: Props) {
  const { submitLabel, cancelLabel = 'Cancel', draftKey, readStored, onSubmit, onCancel, onDiscard, disabled } = props;
  const { busy, runOnce } = useOnce();
  const draft = useFormDraft(draftKey);
  const [conflicts, setConflicts] = useState<Conflict[]>([]);

  // Once another tab has saved or discarded the draft, its errors no longer hold, and a dialog would show outdated values.
  useEffect(() => {
    if (draftKey === undefined) return;
    return onDraftChangedElsewhere(draftKey, () => {
      if (draftOf(draftKey) !== undefined) return;
      setConflicts([]);
      (onCancel ?? onDiscard)?.();
    });
  }, [draftKey, onCancel, onDiscard]);

  // A field loses the focus while it is disabled.
  const focused = useRef<Element>(null);
  useEffect(() => {
    if (!busy && focused.current instanceof HTMLElement && document.activeElement === document.body)
      focused.current.focus();
  }, [busy]);

  async function submit(form: HTMLFormElement): Promise<void> {
    focused.current = document.activeElement;
    const fields = fieldsOf(form);
    // A field whose conflict has been shown replaces what is stored, even if it is back at its first value.
    const replacing = Object.fromEntries(conflicts.map(({ name }) => [name, fields[name] ?? '']));
    const edits = { ...replacing, ...editsOf(form) };
    const stored = readStored ? await withErrorToast(readStored()) : {};
    if (!stored) return;
    const found = draft.takeConflicts(form, stored);
    setConflicts(found);
    if (found.length > 0) return;
    if ((await onSubmit({ ...fields, ...stored, ...edits }, edits)) === true) draft.discard();
  }

  function discard(): void {
    draft.discard();
    setConflicts([]);
    (onCancel ?? onDiscard)?.();
  }

  return (
    <form
      ref={draft.formRef}
      onChange={({ currentTarget }) => draft.keep(currentTarget)}
      className="grid grid-cols-1 gap-3"
      onKeyDown={(event) =>
        event.key === 'Enter' && (event.ctrlKey || event.metaKey) && event.currentTarget.requestSubmit()
      }
      onSubmit={(event) => {
        event.preventDefault();
        if (!disabled) runOnce(() => submit(event.currentTarget));
      }}
    >
      {/* What was typed while the form is sent would be lost with its draft. */}
      <fieldset disabled={busy} className="contents">
        {props.children}
      </fieldset>
      <Conflicts of={conflicts} />
      {draft.isUnanswered && !busy && <Note tone="warn">{MAY_HAVE_ARRIVED}</Note>}
      <div ref={conflicts.length > 0 ? scrollIntoViewRef : undefined} className="flex items-center justify-end gap-2">
        {draft.exists && !onCancel && (
          <>
            {!draft.isUnanswered && <span className="text-warn">Not saved yet</span>}
            <Button waiting={busy} onClick={discard}>
              Discard
            </Button>
          </>
        )}
        {/* A request that is under way can't be taken back. */}
        {onCancel && (
          <Button waiting={busy} onClick={discard}>
            {cancelLabel}
          </Button>
        )}
        <Button kind="primary" type="submit" waiting={busy} disabled={disabled}>
          {submitLabel}
        </Button>
      </div>
    </form>
  );
}
