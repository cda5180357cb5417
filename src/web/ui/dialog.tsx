import { type ReactNode, useEffect, useRef, useState } from 'react';
import { create } from 'zustand';
import { Button, Field } from './parts.tsx';

export function Dialog({
  title,
  bare,
  wide,
  onClose,
  children,
}: {
  title: string;
  bare?: boolean;
  wide?: boolean;
  onClose(): void;
  children: ReactNode;
}) {
  const element = useRef<HTMLDialogElement>(null);
  // A stray click beside it must not throw away what was typed.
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

/** A form that hands over its fields by name. */
export function Form({
  verb,
  onSubmit,
  onCancel,
  children,
}: {
  verb: string;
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
          {verb}
        </Button>
      </div>
    </form>
  );
}

interface Question {
  title: string;
  verb: string;
  text?: string;
  /** The label of a field for words. Without one, it only asks to confirm. */
  field?: string;
  /** The words are one line, and Enter sends them. */
  line?: boolean;
  value?: string;
  required?: boolean;
}

const useQuestion = create<{ open?: Question & { answer(text?: string): void } }>(() => ({}));

/** Gives the user's words, or nothing if they cancel. */
export const ask = (question: Question) =>
  new Promise<string | undefined>((answer) => useQuestion.setState({ open: { ...question, answer } })).finally(() =>
    useQuestion.setState({ open: undefined }),
  );

export function Questions() {
  const { open } = useQuestion();
  if (!open) return null;
  const words = { name: 'words', className: 'input', defaultValue: open.value, required: open.required };
  return (
    <Dialog title={open.title} onClose={() => open.answer()}>
      <Form verb={open.verb} onSubmit={({ words = '' }) => open.answer(words.trim())} onCancel={() => open.answer()}>
        {open.text && <p className="break-words text-muted">{open.text}</p>}
        {open.field && (
          <Field label={open.field}>{open.line ? <input {...words} /> : <textarea {...words} rows={3} />}</Field>
        )}
      </Form>
    </Dialog>
  );
}
