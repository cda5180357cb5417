import { type ReactNode, useEffect, useRef, useState } from 'react';
import { create } from 'zustand';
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
  useEffect(() => element.current?.showModal(), []);
  return (
    <dialog
      ref={element}
      aria-label={title}
      onClose={onClose}
      onInput={() => setEdited(!bare)}
      onPointerDown={(event) => event.target === element.current && !edited && onClose()}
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
 */
export function Form({
  submitLabel,
  onSubmit,
  onCancel,
  children,
}: {
  submitLabel: string;
  onSubmit(fields: Record<string, string>): unknown;
  onCancel?(): void;
  children?: ReactNode;
}) {
  const sending = useRef(false);
  return (
    <form
      className="grid grid-cols-1 gap-3"
      onKeyDown={(event) =>
        event.key === 'Enter' && (event.ctrlKey || event.metaKey) && event.currentTarget.requestSubmit()
      }
      onSubmit={async (event) => {
        event.preventDefault();
        if (sending.current) return;
        const fields = Array.from(new FormData(event.currentTarget), ([name, value]) => [name, String(value)]);
        sending.current = true;
        try {
          await onSubmit(Object.fromEntries(fields));
        } finally {
          sending.current = false;
        }
      }}
    >
      {children}
      <div className="flex justify-end gap-2">
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
        <Button kind="primary" type="submit">
          {submitLabel}
        </Button>
      </div>
    </form>
  );
}

interface Question {
  title: string;
  submitLabel: string;
  text?: string;
  /** The label of a text field. Without one, the dialog only asks for confirmation. */
  field?: string;
  /** The text field has a single line, and Enter submits it. */
  singleLine?: boolean;
  value?: string;
  required?: boolean;
}

const useQuestion = create<{ open?: Question & { answer(text?: string): void } }>(() => ({}));

/** Shows a dialog. Resolves to the text that the user entered, which may be empty, or to undefined if they cancel. */
export const ask = (question: Question) =>
  new Promise<string | undefined>((answer) => useQuestion.setState({ open: { ...question, answer } })).finally(() =>
    useQuestion.setState({ open: undefined }),
  );

export function QuestionDialog() {
  const { open } = useQuestion();
  if (!open) return null;
  const inputProps = { name: 'words', className: 'input', defaultValue: open.value, required: open.required };
  return (
    <Dialog title={open.title} onClose={() => open.answer()}>
      <Form
        submitLabel={open.submitLabel}
        onSubmit={({ words = '' }) => open.answer(words.trim())}
        onCancel={() => open.answer()}
      >
        {open.text && <p className="break-words text-muted">{open.text}</p>}
        {open.field && (
          <Field label={open.field}>
            {open.singleLine ? <input {...inputProps} /> : <textarea {...inputProps} rows={3} />}
          </Field>
        )}
      </Form>
    </Dialog>
  );
}
