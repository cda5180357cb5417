import { Paperclip } from 'lucide-react';
import { type RefObject, useEffect, useRef, useState } from 'react';
import { createPortal } from 'react-dom';
import { toast } from '../data/toasts.ts';
import { Button } from '../ui/primitives.tsx';
import { attach } from './draft.ts';

const dragsFiles = ({ dataTransfer }: DragEvent) => dataTransfer?.types.includes('Files') ?? false;

/** Office programs put a picture of the copied text beside it, and it is the text that the user means. */
function pastedFiles({ clipboardData: data, target }: ClipboardEvent): File[] {
  const isInDialog = target instanceof Element && target.closest('dialog') !== null;
  const isRichText = ['text/plain', 'text/html'].every((type) => data?.types.includes(type));
  return isInDialog || isRichText ? [] : [...(data?.files ?? [])];
}

/** Attaches the files that are pasted or dropped anywhere on the page. Returns whether some are being dragged over it. */
function usePasteAndDrop(draftKey: string, input: RefObject<HTMLInputElement | null>): boolean {
  const [isDragging, setDragging] = useState(false);
  useEffect(() => {
    const unmounted = new AbortController();
    const options = { signal: unmounted.signal };
    // Each element that a drag enters is left again, so the count is back at zero once it has left the page.
    let entered = 0;
    function countEntries(event: DragEvent, count: number): void {
      if (!dragsFiles(event)) return;
      entered = Math.max(0, count);
      setDragging(entered > 0);
    }
    function take(event: Event, files: File[]): void {
      if (files.length === 0) return;
      event.preventDefault();
      if (input.current?.matches(':disabled')) toast('The form is being sent, so nothing more can be attached.', 'bad');
      else attach(draftKey, files);
    }
    function onDrop(event: DragEvent): void {
      countEntries(event, 0);
      take(event, [...(event.dataTransfer?.files ?? [])]);
    }
    window.addEventListener('dragenter', (event) => countEntries(event, entered + 1), options);
    window.addEventListener('dragleave', (event) => countEntries(event, entered - 1), options);
    window.addEventListener('dragover', (event) => dragsFiles(event) && event.preventDefault(), options);
    window.addEventListener('drop', onDrop, options);
    window.addEventListener('paste', (event) => take(event, pastedFiles(event)), options);
    return () => unmounted.abort();
  }, [draftKey, input]);
  return isDragging;
}

/** Adds files to a draft: those that the user picks, pastes or drops. A page has one such button at most. */
export function AttachButton({ draftKey, iconOnly }: { draftKey: string; iconOnly?: boolean }) {
  const input = useRef<HTMLInputElement>(null);
  const isDragging = usePasteAndDrop(draftKey, input);
  return (
    <>
      <Button
        kind={iconOnly ? 'quiet' : 'plain'}
        label={iconOnly ? 'Attach files' : undefined}
        onClick={() => input.current?.click()}
      >
        <Paperclip /> {!iconOnly && 'Attach files'}
      </Button>
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          attach(draftKey, [...(target.files ?? [])]);
          // Otherwise choosing the same file again would be no change.
          target.value = '';
        }}
      />
      {isDragging &&
        createPortal(
          <div className="pointer-events-none fixed inset-2 z-50 grid place-items-center rounded-lg border-2 border-accent border-dashed bg-page/80">
            <span className="card px-4 py-2 font-semibold text-lg shadow-float">Drop to attach</span>
          </div>,
          document.body,
        )}
    </>
  );
}
