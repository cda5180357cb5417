import { plural } from '../../core/base/text.ts';
import { stillUnread } from '../../views/delivery.ts';
import { Note, Scroll } from '../ui/primitives.tsx';
import { useRun } from './context.ts';

/** Lists what the user said and no agent read. It is above every tab, since not every run has a chat that shows warnings. */
export function UnreadWords() {
  const { run, history } = useRun();
  const unread = stillUnread(run, history);
  if (unread.length === 0) return null;
  // Instructions for several tasks have a warning for each.
  const count = new Set(unread.map(({ missed, seq }) => missed?.text ?? seq)).size;
  return (
    <section aria-label="Unread words" className="px-4 pt-2">
      <Note tone="warn">
        <details>
          <summary className="cursor-pointer">{plural(count, 'thing')} that you said went unread</summary>
          <Scroll className="mt-1 grid max-h-[20vh] grid-cols-1 gap-1 text-text">
            {unread.map(({ seq, text }) => (
              <p key={seq}>{text}</p>
            ))}
          </Scroll>
        </details>
      </Note>
    </section>
  );
}
