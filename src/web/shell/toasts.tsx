import { X } from 'lucide-react';
import { Link } from 'wouter';
import { dismiss, useToasts } from '../data/toasts.ts';
import { Button, Dot } from '../ui/parts.tsx';

export function Toasts() {
  return (
    <section
      aria-label="Notices"
      aria-live="polite"
      className="fixed bottom-4 left-4 z-50 grid w-80 max-w-[calc(100%-2rem)] gap-2"
    >
      {useToasts().map(({ id, text, tone, href }) => (
        <div key={id} className="card arrive flex items-center gap-2.5 py-1 pr-1 pl-3 shadow-float">
          <Dot tone={tone} />
          <div className="line-clamp-6 flex-1 whitespace-pre-line break-words py-1">
            {href ? <Link href={href}>{text}</Link> : text}
          </div>
          <Button kind="quiet" label="Dismiss" onClick={() => dismiss(id)}>
            <X />
          </Button>
        </div>
      ))}
    </section>
  );
}
