import { useState } from 'react';
import { create } from 'zustand';
import { isBlank, paragraphs } from '../../core/base/text.ts';
import { draftOf, setDraft } from '../data/drafts.ts';
import { Dialog } from './dialog.tsx';
import { Form } from './form.tsx';
import { Field } from './primitives.tsx';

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
  /**
   * The drafts that keep a text of several lines: one for each thing that the text is about. By default there is one, whose
   * key is made of the title and the run or project, so that all of its tabs share it.
   */
  draftKeys?: string[];
  /** Sends the text. Unless it resolves to a truthy value, the dialog stays open with the text in it. */
  send?(text: string): Promise<unknown>;
}

type OpenQuestion = Question & { draftKeys: string[]; answer(text?: string): void };

const useQuestion = create<{ open?: OpenQuestion }>(() => ({}));

/**
 * Shows a dialog. Resolves to the text that the user entered, which may be empty, or to undefined if they cancel. Only
 * the Cancel button discards a draft: after Escape or a reload, it is there when the same question is asked again.
 */
export function ask(question: Question): Promise<string | undefined> {
  const { draftKeys = [`${location.pathname.split('/', 3).join('/')} ${question.title}`] } = question;
  useQuestion.getState().open?.answer();
  return new Promise((resolve) => {
    const open: OpenQuestion = {
      ...question,
      draftKeys,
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
  const { draftKeys, answer, send, value } = open;
  const drafted = paragraphs(...new Set(draftKeys.map((key) => draftOf(key))));
  const inputProps = { name: 'words', className: 'input', required: open.required };

  function keep(text?: string): void {
    for (const key of draftKeys) setDraft(key, text);
  }

  function finish(text?: string): void {
    keep(undefined);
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
    <Dialog key={draftKeys.join()} title={open.title} onClose={() => answer()}>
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
                defaultValue={drafted || value}
                onChange={({ target }) => keep(target.value)}
              />
            )}
          </Field>
        )}
      </Form>
    </Dialog>
  );
}
