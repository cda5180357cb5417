import { Pause, Play, X } from 'lucide-react';
import { type KeyboardEvent, useEffect, useEffectEvent, useRef, useState } from 'react';
import { clock } from '../../core/base/text.ts';
import { Button } from '../ui/primitives.tsx';

const TICK_MS = 100;
const FORWARD_KEYS = ['ArrowRight', 'ArrowUp'];
const BACK_KEYS = ['ArrowLeft', 'ArrowDown'];

/** The controls of a replay. It calls `onChange` without a moment when the user leaves the replay. */
export function ReplayBar({
  events,
  from,
  to,
  moment,
  onChange,
}: {
  events: readonly { at: number }[];
  from: number;
  to: number;
  moment: number;
  onChange(moment?: number): void;
}) {
  const [playing, setPlaying] = useState(true);
  const [speed, setSpeed] = useState(4);
  const moving = playing && moment < to;
  const step = useEffectEvent(() => onChange(Math.min(to, moment + TICK_MS * speed)));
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
  function scrub(offset: number) {
    setPlaying(false);
    onChange(from + offset);
  }
  /** An arrow key moves to the next or the previous event. Events of the same millisecond are one step. */
  function onKeyDown(event: KeyboardEvent) {
    if (event.altKey || event.metaKey) return;
    if (FORWARD_KEYS.includes(event.key)) scrub((events.find(({ at }) => at > moment)?.at ?? to) - from);
    else if (BACK_KEYS.includes(event.key)) scrub((events.findLast(({ at }) => at < moment)?.at ?? from) - from);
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
        aria-valuetext={clock(moment - from)}
        className="min-w-0 flex-1"
        max={to - from}
        value={moment - from}
        onChange={({ target }) => scrub(target.valueAsNumber)}
        onKeyDown={onKeyDown}
      />
      <span className="whitespace-nowrap text-muted text-xs tabular-nums">
        {clock(moment - from)} / {clock(to - from)}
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
