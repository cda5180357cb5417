import { X } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { Link } from 'wouter';
import { dismiss, useToasts } from '../data/toasts.ts';
import { Button, Dot, Scroll } from '../ui/primitives.tsx';

export function Toasts() {
  const toasts = useToasts();
  const region = useRef<HTMLElement>(null);
  // Reopening the popover puts it above an open dialog, so that an error caused by that dialog can be seen.
  useEffect(() => {
    if (toasts.length > 0 && document.querySelector('dialog[open]')) region.current?.hidePopover();
    region.current?.showPopover();
  }, [toasts]);
  return (
    <section
      ref={region}
      popover="manual"
      aria-label="Notices"
      aria-live="polite"
      className="fixed top-1 right-auto bottom-auto left-12 grid md:top-auto md:bottom-12 md:left-4 w-80 max-w-[calc(100%-3.5rem)] grid-cols-1 gap-2 overflow-visible bg-surface/0 text-text"
    >
      {toasts.map(({ id, text, tone, href }) => (
        <div key={id} className="card arrive flex items-center gap-2.5 py-1 pr-1 pl-3 shadow-float">
          <Dot tone={tone} />
          <Scroll className="max-h-[40vh] flex-1 whitespace-pre-line break-words py-1">
            {href ? <Link href={href}>{text}</Link> : text}
          </Scroll>
          <Button kind="quiet" label="Dismiss" onClick={() => dismiss(id)}>
            <X />
          </Button>
        </div>
      ))}
    </section>
  );
}
