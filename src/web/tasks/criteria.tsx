import { Check, Minus, X } from 'lucide-react';
import { verdictsOf } from '../../core/state/attempt.ts';
import type { Task } from '../../core/state/task.ts';

function markOf(met: boolean | undefined) {
  if (met === undefined) return { text: 'not marked', icon: <Minus className="text-muted" /> };
  if (met) return { text: 'met', icon: <Check className="text-ok" /> };
  return { text: 'not met', icon: <X className="text-bad" /> };
}

/** An icon that shows whether one reviewer found a criterion to be met. */
export function Mark({ by, met }: { by: string; met?: boolean }) {
  const { text, icon } = markOf(met);
  const label = `${by}: ${text}`;
  return (
    <span role="img" aria-label={label} title={label} className="grid h-5 place-items-center">
      {icon}
    </span>
  );
}

/** Each acceptance criterion, with each reviewer's mark. */
export function Criteria({ task }: { task: Task }) {
  const { acceptance } = task;
  const reviews = verdictsOf(task);
  const numbered = acceptance.map((text, i) => ({ text, index: i + 1 }));
  return (
    <ul className="grid gap-1 empty:hidden">
      {numbered.map(({ text, index }) => (
        <li key={index} className="flex items-start gap-1.5">
          {(reviews.size > 0 ? [...reviews] : [['no reviewer', undefined] as const]).map(([seat, review]) => (
            <Mark key={seat} by={seat} met={review?.criteria.findLast((mark) => mark.index === index)?.met} />
          ))}
          <span className="min-w-0 break-words">{text}</span>
        </li>
      ))}
    </ul>
  );
}
