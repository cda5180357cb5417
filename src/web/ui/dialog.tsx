import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { create } from 'zustand';
import { isBlank } from '../../core/base/text.ts';
import { draftOf, onDraftChangedElsewhere, setDraft, useDraft } from '../data/drafts.ts';
import { useOnce } from './clicks.ts';
import { editsOf, type Fields, fieldsOf, showEdits } from './form-fields.ts';
import { Button, Field } from './primitives.tsx';

export function Dialog({
  title,
  bare,
  wide,
  onClose,
  children,
}: {
  title: string;
  /** Leaves out the heading and the padding, and lets a click outside always close it. */
  bare?: boolean;
  wide?: boolean;
  onClose(): void;
  children: ReactNode;
}) {
  const element = useRef<HTMLDialogElement>(null);
  // Once something has been typed, a click outside no longer closes the dialog, so that the text is not lost.
  const [edited, setEdited] = useState(false);
  const wasPressed = useRef(false);
  useEffect(() => element.current?.showModal(), []);
  return (
    <dialog
      ref={element}
      aria-label={title}
      onClose={onClose}
      onInput={() => setEdited(!bare)}
      onMouseDown={(event) => {
        // The second half of the double click that opened the dialog must neither close it nor move its focus.
        if (event.detail > 1 && !wasPressed.current) return event.preventDefault();
        wasPressed.current = true;
        if (event.target === element.current && !edited) onClose();
      }}
      className={`card mx-auto mt-[10vh] max-h-[80vh] w-[calc(100%-2rem)] text-text shadow-float ${wide ? 'max-w-4xl' : 'max-w-lg'}`}
    >
      <div className={bare ? '' : 'grid grid-cols-1 gap-3 p-5'}>
        {!bare && <h2 className="line-clamp-3 break-words font-semibold text-base">{title}</h2>}
        {children}
      </div>
    </dialog>
  );
}

/**
 * A form that passes its fields' values to `onSubmit` by name, and can't be submitted again until that has finished.
 * With `draftKey`, what is typed is kept until Cancel is pressed or `onSubmit` resolves to true. A form without
 * `onCancel` stays on its page, so it says when it shows a draft, and offers to discard that.
 */
export function Form({
  submitLabel,
  cancelLabel = 'Cancel',
  draftKey,
  onSubmit,
  onCancel,
  onDiscard,
  children,
}: {
  submitLabel: string;
  cancelLabel?: string;
  draftKey?: string;
  onSubmit(fields: Fields): unknown;
  onCancel?(): void;
  onDiscard?(): void;
  children?: ReactNode;
}) {
  const { busy, runOnce } = useOnce();
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => {
    if (!draftKey) return undefined;
    const showDraft = () => form.current && showEdits(form.current, draftOf<Fields>(draftKey) ?? {});
    if (draftOf(draftKey)) showDraft();
    // The draft is made from the fields, so fields that lacked another tab's edits would wipe those.
    return onDraftChangedElsewhere(draftKey, showDraft);
  }, [draftKey]);
  const hasDraft = useDraft(draftKey ?? '') !== undefined;
  const keep = (fields?: Fields) => draftKey && setDraft(draftKey, fields);

  async function submit(fields: Fields): Promise<void> {
    if ((await onSubmit(fields)) === true) keep(undefined);
  }

  function cancel(): void {
    keep(undefined);
    onCancel?.();
  }

  function discard(): void {
    keep(undefined);
    if (form.current) showEdits(form.current, {});
    onDiscard?.();
  }

  return (
    <form
      ref={form}
      onChange={({ currentTarget }) => keep(editsOf(currentTarget))}
      className="grid grid-cols-1 gap-3"
      onKeyDown={(event) =>
        event.key === 'Enter' && (event.ctrlKey || event.metaKey) && event.currentTarget.requestSubmit()
      }
      onSubmit={(event) => {
        event.preventDefault();
        const fields = fieldsOf(event.currentTarget);
        runOnce(() => submit(fields));
      }}
    >
      {children}
      <div className="flex items-center justify-end gap-2">
        {hasDraft && !onCancel && (
          <>
            <span className="text-warn">Not saved yet</span>
            <Button onClick={discard}>Discard</Button>
          </>
        )}
        {/* A request that is under way can't be taken back. */}
        {onCancel && (
          <Button waiting={busy} onClick={cancel}>
            {cancelLabel}
          </Button>
        )}
        <Button kind="primary" type="submit" waiting={busy}>
          {submitLabel}
        </Button>
      </div>
    </form>
  );
}

interface Question {
  title: string;
  submitLabel: string;
  cancelLabel?: string;
  text?: string;
  /** The label of a text field. Without one, the dialog only asks for confirmation. */
  field?: string;
  /** The text field has a single line, and Enter submits it. */
  singleLine?: boolean;
  value?: string;
  required?: boolean;
  /** The key of the draft that holds a text of several lines. By default it is made of the address and the title. */
  draftKey?: string;
  /** Sends the text. Unless it resolves to a truthy value, the dialog stays open with the text in it. */
  send?(text: string): Promise<unknown>;
}

type OpenQuestion = Question & { draftKey: string; answer(text?: string): void };

const useQuestion = create<{ open?: OpenQuestion }>(() => ({}));

/**
 * Shows a dialog. Resolves to the text that the user entered, which may be empty, or to undefined if they cancel. Only
 * the Cancel button discards a draft: after Escape or a reload, it is there when the same question is asked again.
 */
export function ask(question: Question): Promise<string | undefined> {
  const { draftKey = `${location.pathname}${location.search} ${question.title}` } = question;
  useQuestion.getState().open?.answer();
  return new Promise((resolve) => {
    const open: OpenQuestion = {
      ...question,
      draftKey,
      answer(text) {
        if (useQuestion.getState().open === open) useQuestion.setState({ open: undefined });
        resolve(text);
      },
    };
    useQuestion.setState({ open });
  });
}

export function QuestionDialog() {
  const { open } = useQuestion();
  const [leftBlank, setLeftBlank] = useState<OpenQuestion>();
  if (!open) return null;
  const { draftKey, answer, send, value } = open;
  const inputProps = { name: 'words', className: 'input', required: open.required };

  function finish(text?: string): void {
    setDraft(draftKey, undefined);
    answer(text);
  }

  async function submit({ words = '' }: Record<string, string>): Promise<void> {
    // The browser takes a required field that holds only spaces.
    const isMissing = open?.required && isBlank(words);
    setLeftBlank(isMissing ? open : undefined);
    if (isMissing) return;
    if (!send || (await send(words.trim()))) finish(words.trim());
  }

  return (
    <Dialog key={draftKey} title={open.title} onClose={() => answer()}>
      <Form submitLabel={open.submitLabel} cancelLabel={open.cancelLabel} onSubmit={submit} onCancel={() => finish()}>
        {open.text && <p className="break-words text-muted">{open.text}</p>}
        {open.field && (
          <Field label={open.field} error={leftBlank === open ? 'It may not be blank.' : undefined}>
            {open.singleLine ? (
              <input {...inputProps} defaultValue={value} />
            ) : (
              <textarea
                {...inputProps}
                rows={3}
                defaultValue={draftOf(draftKey) ?? value}
                onChange={({ target }) => setDraft(draftKey, target.value)}
              />
            )}
          </Field>
        )}
      </Form>
    </Dialog>
  );
}
