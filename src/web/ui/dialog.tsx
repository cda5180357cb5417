import { type ReactNode, useEffect, useRef } from 'react';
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
  useEffect(() => element.current?.showModal(), []);
  return (
    <dialog
      ref={element}
      aria-label={title}
      onClose={onClose}
      onPointerDown={(event) => event.target === element.current && onClose()}
      className={`card mx-auto mt-[10vh] max-h-[80vh] w-[calc(100%-2rem)] text-text shadow-float ${wide ? 'max-w-4xl' : 'max-w-lg'}`}
    >
      <div className={bare ? '' : 'grid grid-cols-1 gap-3 p-5'}>
        {!bare && <h2 className="font-semibold text-base">{title}</h2>}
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
  return (
    <form
      className="grid grid-cols-1 gap-3"
      onKeyDown={(event) =>
        event.key === 'Enter' && (event.ctrlKey || event.metaKey) && event.currentTarget.requestSubmit()
      }
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(
          Object.fromEntries(Array.from(new FormData(event.currentTarget), ([name, value]) => [name, String(value)])),
        );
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
  return (
    <Dialog title={open.title} onClose={() => open.answer()}>
      <Form verb={open.verb} onSubmit={({ words = '' }) => open.answer(words.trim())} onCancel={() => open.answer()}>
        {open.text && <p className="text-muted">{open.text}</p>}
        {open.field && (
          <Field label={open.field}>
            <textarea name="words" className="input" rows={3} defaultValue={open.value} required={open.required} />
          </Field>
        )}
      </Form>
    </Dialog>
  );
}
