import { Pause, Play, X } from 'lucide-react';
import { type KeyboardEvent, useEffect, useEffectEvent, useRef, useState } from 'react';
import { clock } from '../../core/base/text.ts';
import { elapsedAt, timeAfter } from '../../core/state/breaks.ts';
import type { Run } from '../../core/state/run.ts';
import { Button } from '../ui/primitives.tsx';

const TICK_MS = 100;
const FORWARD_KEYS = ['ArrowRight', 'ArrowUp'];
const BACK_KEYS = ['ArrowLeft', 'ArrowDown'];

/**
 * The controls of a replay. It runs on elapsed time, and so skips the breaks of `run`, which is the run as it is now. It
 * calls `onChange` without a moment when the user leaves the replay.
 */
export function ReplayBar({
  events,
  run,
  to,
  moment,
  onChange,
}: {
  events: readonly { at: number }[];
  run: Run;
  to: number;
  moment: number;
  onChange(moment?: number): void;
}) {
  const [playing, setPlaying] = useState(true);
  const [speed, setSpeed] = useState(4);
  const from = run.startedAt;
  const [elapsed, length] = [elapsedAt(run, moment), elapsedAt(run, to)];
  const momentAfter = (ms: number) => (ms >= length ? to : timeAfter(run, ms));
  const moving = playing && moment < to;
  const step = useEffectEvent(() => onChange(momentAfter(elapsed + TICK_MS * speed)));
  useEffect(() => {
    const timer = moving ? setInterval(() => step(), TICK_MS) : undefined;
    return () => clearInterval(timer);
  }, [moving]);
  const slider = useRef<HTMLInputElement>(null);
  useEffect(() => slider.current?.focus(), []);
  function toggle() {
    if (moment >= to) onChange(from);
    setPlaying(!moving);
  }
  function scrub(time: number) {
    setPlaying(false);
    onChange(time);
  }
  /** An arrow key moves to the next or the previous event. Events of the same millisecond are one step. */
  function onKeyDown(event: KeyboardEvent) {
    if (event.altKey || event.metaKey) return;
    if (FORWARD_KEYS.includes(event.key)) scrub(events.find(({ at }) => at > moment)?.at ?? to);
    else if (BACK_KEYS.includes(event.key)) scrub(events.findLast(({ at }) => at < moment)?.at ?? from);
    else return;
    event.preventDefault();
  }
  return (
    <section aria-label="Replay" className="flex items-center gap-2 border-accent border-t bg-surface p-2">
      <Button label={moving ? 'Pause the replay' : 'Play'} onClick={toggle}>
        {moving ? <Pause /> : <Play />}
      </Button>
      <input
        ref={slider}
        type="range"
        aria-label="Moment"
        aria-valuetext={clock(elapsed)}
        className="min-w-0 flex-1"
        max={length}
        value={elapsed}
        onChange={({ target }) => scrub(momentAfter(target.valueAsNumber))}
        onKeyDown={onKeyDown}
      />
      <span className="whitespace-nowrap text-muted text-xs tabular-nums">
        {clock(elapsed)} / {clock(length)}
      </span>
      <select
        aria-label="Speed"
        className="input w-auto"
        value={speed}
        onChange={({ target }) => setSpeed(Number(target.value))}
      >
        {[1, 4, 16, 64].map((times) => (
          <option key={times} value={times}>
            {times}×
          </option>
        ))}
      </select>
      <Button kind="quiet" label="Leave the replay" onClick={() => onChange()}>
        <X />
      </Button>
    </section>
  );
}
