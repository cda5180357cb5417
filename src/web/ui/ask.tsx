import { useEffect, useRef, useState } from 'react';
import { create } from 'zustand';
import { isBlank, paragraphs } from '../../core/base/text.ts';
import { gotNoAnswer, isPassing, reasonIn } from '../data/api.ts';
import { draftOf, onDraftChangedElsewhere, setDraft } from '../data/drafts.ts';
import { onReconnect } from '../data/summaries.ts';
import { toast } from '../data/toasts.ts';
import { clearUnanswered, MAY_HAVE_ARRIVED, sendDrafts } from '../data/unanswered.ts';
import { Dialog } from './dialog.tsx';
import { Form } from './form.tsx';
import { Field, Note } from './primitives.tsx';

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
  /** For a text that is sent only later. A longer one is refused, and not cut as a field would cut it. */
  maxLength?: number;
  /**
   * The drafts that keep a text of several lines: one for each thing that the text is about. By default there is one, whose
   * key is made of the title and the run or project, so that all of its tabs share it.
   */
  draftKeys?: string[];
  /** Sends the text. Unless it resolves to a truthy value, the dialog stays open with the text in it, and shows any error. */
  send?(text: string): Promise<unknown>;
}

type OpenQuestion = Question & { draftKeys: string[]; answer(text?: string): void };

const useQuestion = create<{ open?: OpenQuestion }>(() => ({}));

/** The key of a dialog's draft, unless it names its own. All pages of the run or project at `path` share it. */
export const titledDraftKey = (path: string, title = '') => `${path.split('/', 3).join('/')} ${title}`;

/** The keys of the drafts that the open dialog shows, if there is one. */
export const useOpenDraftKeys = () => useQuestion(({ open }) => open?.draftKeys);

// The dialog is about the page that the browser's Back or Forward leaves. Its draft is kept, as after Escape.
window.addEventListener('popstate', () => useQuestion.getState().open?.answer());

/**
 * Shows a dialog. Resolves to the text that the user entered, which may be empty, or to undefined if they cancel. Only
 * the Cancel button discards a draft: after Escape or a reload, it is there when the same question is asked again.
 */
export function ask(question: Question): Promise<string | undefined> {
  const { draftKeys = [titledDraftKey(location.pathname, question.title)] } = question;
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

const draftedIn = (draftKeys: string[]) => paragraphs(...new Set(draftKeys.map((key) => draftOf(key))));

/** Shows in the field what another tab types, and closes the dialog when that tab sends or discards the draft. */
function useFollowedField(open?: OpenQuestion) {
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (!open) return;
    const follow = () => {
      const drafted = draftedIn(open.draftKeys);
      if (!drafted) open.answer();
      else if (field.current) field.current.value = drafted;
    };
    const stops = open.draftKeys.map((key) => onDraftChangedElsewhere(key, follow));
    return () => {
      for (const stop of stops) stop();
    };
  }, [open]);
  return field;
}

interface Refusal {
  of: OpenQuestion;
  text: string;
}

/** What still holds of a refusal once the server is back. */
function afterOutage(refusal?: Refusal): Refusal | undefined {
  if (!refusal || !isPassing(refusal.text)) return refusal;
  return gotNoAnswer(refusal.text) ? { ...refusal, text: MAY_HAVE_ARRIVED } : undefined;
}

export function QuestionDialog() {
  const { open } = useQuestion();
  const [refusal, setRefusal] = useState<Refusal>();
  const field = useFollowedField(open);
  const [edited, setEdited] = useState<OpenQuestion>();
  useEffect(() => onReconnect(() => setRefusal(afterOutage)), []);
  if (!open) return null;
  const { draftKeys, answer, send, value } = open;
  const error = refusal?.of === open ? refusal.text : undefined;
  const inputProps = { name: 'words', className: 'input', required: open.required };

  function keep(text?: string): void {
    for (const key of draftKeys) setDraft(key, text);
    clearUnanswered(draftKeys);
  }

  function finish(text?: string): void {
    keep(undefined);
    answer(text);
  }

  /** Drafts that were typed one by one, and are only shown together here, are not this dialog's to discard. */
  const cancel = () => (draftKeys.length > 1 && edited !== open ? answer() : finish());

  const refuse = (text: string) =>
    useQuestion.getState().open === open ? setRefusal({ of: open, text }) : toast(text, 'bad');

  async function submit({ words = '' }: Record<string, string>): Promise<void> {
    setRefusal(undefined);
    // The browser takes a required field that holds only spaces.
    if (open?.required && isBlank(words)) return refuse('It may not be blank.');
    if (open?.maxLength && words.trim().length > open.maxLength)
      return refuse(`It must have at most ${open.maxLength} characters.`);
    const isSent = !send || (await sendDrafts(draftKeys, send(words.trim())).catch((error) => refuse(reasonIn(error))));
    if (isSent) finish(words.trim());
  }

  return (
    <Dialog key={draftKeys.join()} title={open.title} onClose={() => answer()}>
      <Form submitLabel={open.submitLabel} cancelLabel={open.cancelLabel} onSubmit={submit} onCancel={cancel}>
        {open.text && <p className="break-words text-muted">{open.text}</p>}
        {error && !open.field && <Note tone="bad">{error}</Note>}
        {open.field && (
          <Field label={open.field} error={error}>
            {open.singleLine ? (
              <input {...inputProps} defaultValue={value} />
            ) : (
              <textarea
                {...inputProps}
                rows={3}
                ref={field}
                defaultValue={draftedIn(draftKeys) || value}
                onChange={({ target }) => {
                  setEdited(open);
                  keep(target.value);
                }}
              />
            )}
          </Field>
        )}
      </Form>
    </Dialog>
  );
}
