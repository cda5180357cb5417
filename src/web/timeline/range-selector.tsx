import { type PointerEvent, useRef } from 'react';
import type { TimeWindow } from './window.ts';

/** A strip that stands for the whole run. Dragging over it selects the time range that is shown. */
export function RangeSelector({ window: { from, to, start, length, show } }: { window: TimeWindow }) {
  const anchor = useRef(from);
  const share = (time: number) => `${((time - from) / (to - from)) * 100}%`;
  function timeAt({ currentTarget, clientX }: PointerEvent): number {
    const { left, width } = currentTarget.getBoundingClientRect();
    return from + ((clientX - left) / width) * (to - from);
  }
  return (
    <div
      title="Drag to choose a stretch of time"
      data-brush
      className="relative h-5 cursor-crosshair touch-none rounded bg-hover"
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        anchor.current = timeAt(event);
      }}
      onPointerMove={(event) =>
        event.buttons === 1 && show(Math.min(anchor.current, timeAt(event)), Math.abs(timeAt(event) - anchor.current))
      }
    >
      <div
        className="absolute inset-y-0 rounded border border-accent bg-accent/15"
        style={{ left: share(start), width: share(from + length) }}
      />
    </div>
  );
}
