import { type KeyboardEvent, type PointerEvent, useEffect, useEffectEvent, useRef, useState } from 'react';
import { useRun } from '../run/context.ts';
import { colorOf, type Tone, timeOf } from '../ui/format.ts';
import { Button, Legend } from '../ui/primitives.tsx';
import { RangeSelector } from './range-selector.tsx';
import { useTimeWindow } from './window.ts';

export interface Lane {
  id: string;
  /** A bar without a tone is drawn hatched, and stands for idle time. */
  bars: { start: number; end: number; tone?: Tone; text: string }[];
  /** A mark with `to` is joined by a line to the lane with that id. */
  marks: { at: number; tone: Tone; text: string; to?: string }[];
}

const percent = (share: number) => `${share * 100}%`;

/** Keeps only the last of the items that share a key, so that items at the same position are not all rendered. */
const lastPerKey = <T,>(items: T[], keyOf: (item: T) => string) => [
  ...new Map(items.map((item) => [keyOf(item), item])),
];

/** Rows of bars on a shared axis of local time, which the user can zoom and pan. */
export function Lanes({
  lanes,
  legend,
  idle,
  onOpen,
}: {
  lanes: Lane[];
  legend: [string, Tone][];
  idle: string;
  onOpen(id: string): void;
}) {
  const { run, now, report } = useRun();
  const view = useTimeWindow(run.startedAt, now);
  const { positionOf, pan, zoom } = view;
  const [scroller, track] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const [tip, setTip] = useState<{ text: string; x: number; y: number }>();
  const height = lanes.length > 20 ? 20 : 32;
  const rowOf = new Map(lanes.map(({ id }, i) => [id, i]));
  const slotOf = (time: number) => Math.round(positionOf(time) * 600);

  const onWheel = useEffectEvent((event: WheelEvent) => {
    const box = track.current?.getBoundingClientRect();
    if (!box || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    zoom(event.deltaY > 0 ? 1.25 : 0.8, (event.clientX - box.left) / box.width);
  });
  // React's own wheel listener is passive, and could not keep the browser from zooming the page.
  useEffect(() => {
    const control = new AbortController();
    scroller.current?.addEventListener('wheel', (event) => onWheel(event), { passive: false, signal: control.signal });
    return () => control.abort();
  }, []);

  function onKeyDown(event: KeyboardEvent) {
    const moves: Record<string, () => void> = {
      ArrowLeft: () => pan(-0.15),
      ArrowRight: () => pan(0.15),
      '+': () => zoom(0.7),
      '=': () => zoom(0.7),
      '-': () => zoom(1.4),
      Home: () => view.show(view.from, view.length),
      End: () => view.follow(true),
      0: view.fit,
    };
    if (event.ctrlKey || event.altKey || event.metaKey || !moves[event.key]) return;
    event.preventDefault();
    moves[event.key]?.();
  }

  function onPointerMove({ buttons, movementX, target, clientX, clientY }: PointerEvent) {
    const text = (target as HTMLElement).dataset.tip;
    if (buttons === 1) pan(-movementX / (track.current?.clientWidth ?? 1));
    setTip(text && buttons === 0 ? { text, x: Math.min(clientX, innerWidth - 300), y: clientY } : undefined);
  }

  return (
    <div className="card mx-4 mb-4 flex min-h-0 flex-col [--names:8.5rem] max-sm:[--names:6rem]">
      <div className="flex flex-wrap items-center gap-x-3 border-b py-1 pr-1 pl-3">
        <Legend of={legend} />
        <span className="mr-auto flex items-center gap-1.5 text-muted text-xs">
          <span className="hatched h-2.5 w-4" /> {idle}
        </span>
        {report.status === 'running' && (
          <label className="flex items-center gap-1.5 text-muted text-xs">
            <input type="checkbox" checked={view.follows} onChange={({ target }) => view.follow(target.checked)} />{' '}
            Follow live
          </label>
        )}
        <span>
          <Button repeats kind="quiet" label="Zoom out" onClick={() => zoom(1.6)}>
            −
          </Button>
          <Button repeats kind="quiet" label="Zoom in" onClick={() => zoom(0.6)}>
            +
          </Button>
          <Button kind="quiet" onClick={view.fit}>
            Fit
          </Button>
        </span>
      </div>
      <div
        ref={scroller}
        role="application"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it is panned and zoomed by keys.
        tabIndex={0}
        aria-label="Time lanes. Arrow keys pan; plus and minus zoom."
        onKeyDown={onKeyDown}
        className="min-h-0 overflow-y-auto pr-4"
      >
        <div className="sticky top-0 z-10 ml-(--names) h-7 overflow-hidden bg-surface text-muted text-xs tabular-nums leading-7">
          {view.ticks.map((at) => (
            <span key={at} className="absolute pl-1 max-sm:even:hidden" style={{ left: percent(positionOf(at)) }}>
              {timeOf(at, view.step < 60_000)}
            </span>
          ))}
        </div>
        <div className="flex pb-2">
          <div className="w-(--names) shrink-0">
            {lanes.map(({ id }) => (
              <button
                key={id}
                type="button"
                title={id}
                onClick={() => onOpen(id)}
                style={{ height }}
                className="block w-full truncate px-3 text-left text-xs hover:underline"
              >
                {id}
              </button>
            ))}
          </div>
          <div
            ref={track}
            onPointerMove={onPointerMove}
            onPointerLeave={() => setTip(undefined)}
            className="relative flex-1 cursor-grab touch-pan-y select-none overflow-x-clip"
          >
            {view.ticks.map((at) => (
              <div key={at} className="absolute inset-y-0 border-l" style={{ left: percent(positionOf(at)) }} />
            ))}
            {lanes.map(({ id, bars, marks }, row) => (
              <div key={id} className="relative" style={{ height }}>
                {lastPerKey(
                  bars.filter(({ start, end }) => positionOf(end) > 0 && positionOf(start) < 1),
                  ({ start, end, tone }) => `${slotOf(start)} ${slotOf(end)} ${tone}`,
                ).map(([key, { start, end, tone, text }]) => {
                  const left = Math.max(0, positionOf(start));
                  const style = {
                    left: percent(left),
                    width: percent(Math.min(1, positionOf(end)) - left),
                    backgroundColor: tone && colorOf(tone),
                  };
                  return (
                    <div
                      key={key}
                      role="img"
                      aria-label={text}
                      data-tip={text}
                      style={style}
                      className={`absolute inset-y-1/4 min-w-0.5 rounded-xs ${tone ? 'z-1 opacity-85' : 'hatched'}`}
                    />
                  );
                })}
                {lastPerKey(
                  marks.filter(({ at }) => positionOf(at) >= 0 && positionOf(at) <= 1),
                  ({ at, to }) => `${slotOf(at)} ${to}`,
                ).map(([key, { at, tone, text, to = id }]) => {
                  const lineHeight = ((rowOf.get(to) ?? row) - row) * height;
                  return (
                    <div
                      key={key}
                      className="absolute top-1/2 z-2"
                      style={{ left: percent(positionOf(at)), color: colorOf(tone) }}
                    >
                      <div
                        className="absolute border-current border-l border-dotted"
                        style={{ top: Math.min(0, lineHeight), height: Math.abs(lineHeight) }}
                      />
                      <div
                        role="img"
                        aria-label={text}
                        data-tip={text}
                        className="absolute size-2.5 -translate-1/2 rotate-45 border border-surface bg-current"
                      />
                    </div>
                  );
                })}
              </div>
            ))}
          </div>
        </div>
      </div>
      <div className="border-t py-2 pr-4 pl-(--names)">
        <RangeSelector window={view} />
      </div>
      {tip && (
        <div
          role="tooltip"
          className="card pointer-events-none fixed z-50 max-w-72 break-words px-2 py-1 text-xs shadow-float"
          style={{
            left: tip.x,
            ...(tip.y > innerHeight - 120 ? { bottom: innerHeight - tip.y + 14 } : { top: tip.y + 14 }),
          }}
        >
          {tip.text}
        </div>
      )}
    </div>
  );
}
