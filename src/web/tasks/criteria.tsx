import { Check, Minus, X } from 'lucide-react';
import type { Task } from '../../core/tasks/task.ts';

/** Each acceptance criterion, with each reviewer's mark. */
export function Criteria({ task: { acceptance, reviews } }: { task: Task }) {
  const numbered = acceptance.map((text, i) => ({ text, index: i + 1 }));
  return (
    <ul className="grid gap-1 empty:hidden">
      {numbered.map(({ text, index }) => (
        <li key={index} className="flex items-start gap-1.5">
          {(reviews.size > 0 ? [...reviews] : [['no reviewer', undefined] as const]).map(([seat, review]) => {
            const met = review?.criteria.find((mark) => mark.index === index)?.met;
            const label = `${seat}: ${met === undefined ? 'not marked' : met ? 'met' : 'not met'}`;
            return (
              <span key={seat} role="img" aria-label={label} title={label} className="pt-0.5">
                {met === undefined ? (
                  <Minus className="text-muted" />
                ) : met ? (
                  <Check className="text-ok" />
                ) : (
                  <X className="text-bad" />
                )}
              </span>
            );
          })}
          <span className="min-w-0 break-words">{text}</span>
        </li>
      ))}
    </ul>
  );
}
