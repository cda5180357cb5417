import { type ReactNode, useEffect, useRef, useState } from 'react';
import { noteDialogClosed } from './keys.ts';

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
  useEffect(() => {
    element.current?.showModal();
    return noteDialogClosed;
  }, []);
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
