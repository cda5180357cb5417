import { type ButtonHTMLAttributes, Children, type ReactNode } from 'react';
import { useHasJustChanged, useOnce } from './clicks.ts';
import { colorOf, percent, STATUS, type Tone, toneStyle } from './format.ts';

const KIND = { plain: '', primary: 'btn-primary', quiet: 'btn-quiet', danger: 'btn-danger' };

interface ButtonProps extends ButtonHTMLAttributes<HTMLButtonElement> {
  kind?: keyof typeof KIND;
  /** For a button that shows only an icon. It becomes the accessible name and the tooltip. */
  label?: string;
  /** Ignores clicks for now. Unlike `disabled`, this lets the button keep the focus. */
  waiting?: boolean;
  /** Counts every click of a quick series, which other buttons take as one. */
  repeats?: boolean;
}

/** What a button says that it does. Figures are left out, since they may change all the time. */
const wordsOf = (children: ReactNode): string =>
  Children.toArray(children)
    .filter((child) => typeof child === 'string')
    .join('')
    .replace(/\P{L}/gu, '');

/**
 * If `onClick` returns a promise, the button ignores clicks until that has settled. It also ignores them for a moment after
 * its words have changed, as from Stop to Start, since such a click was meant for what it said before.
 */
export function Button({ kind = 'plain', label, waiting, repeats, className = '', onClick, ...rest }: ButtonProps) {
  const { busy, runOnce } = useOnce();
  const hasChanged = useHasJustChanged(wordsOf([label, rest.children]));
  const isWaiting = waiting || (hasChanged && rest.type !== 'submit');
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      aria-disabled={busy || isWaiting || undefined}
      data-repeats={repeats}
      className={`btn ${KIND[kind]} ${className}`}
      onClick={(event) => isWaiting || runOnce(() => onClick?.(event))}
      {...rest}
    />
  );
}

export const Dot = ({ tone, live }: { tone: Tone; live?: boolean }) => (
  <span
    className={`size-2 shrink-0 rounded-full ${live ? 'motion-safe:animate-pulse' : ''}`}
    style={{ background: colorOf(tone) }}
  />
);

export const Badge = ({ tone = 'muted', children }: { tone?: Tone; children: ReactNode }) => (
  <span
    className="tinted inline-flex shrink-0 items-center gap-1.5 whitespace-nowrap rounded-full px-2 py-0.5 font-medium text-xs"
    style={toneStyle(tone)}
  >
    {children}
  </span>
);

export function Status({ of }: { of: keyof typeof STATUS }) {
  const [label, tone] = STATUS[of];
  return <Badge tone={tone}>{label}</Badge>;
}

export const Gauge = ({ share, label, tone = 'accent' }: { share: number; label: string; tone?: Tone }) => (
  <span
    role="img"
    aria-label={`${label}: ${percent(share)}`}
    title={`${label}: ${percent(share)}`}
    className="block h-1.5 w-full min-w-10 overflow-hidden rounded-full bg-line"
  >
    <span
      className="block h-full rounded-full motion-safe:transition-[width]"
      style={{ width: percent(Math.min(1, share)), background: colorOf(tone) }}
    />
  </span>
);

export function Card({
  title,
  action,
  children,
  className = '',
}: {
  title: string;
  action?: ReactNode;
  children: ReactNode;
  className?: string;
}) {
  return (
    <section className={`card flex flex-col ${className}`} aria-label={title}>
      <div className="flex min-h-10 shrink-0 items-center justify-between gap-2 border-b pr-1.5 pl-3.5">
        <h2 className="line-clamp-2 font-semibold">{title}</h2>
        {action}
      </div>
      {children}
    </section>
  );
}

export const Empty = ({ children }: { children: ReactNode }) => (
  <p className="m-auto px-4 py-8 text-center text-muted">{children}</p>
);

/** Ends a list that is cut short. */
export const Omitted = ({ count }: { count: number }) =>
  count > 0 && <p className="row text-muted">And {count} more, which are not listed.</p>;

export const Note = ({ tone, children }: { tone: Tone; children: ReactNode }) => (
  <div
    role={tone === 'bad' ? 'alert' : undefined}
    className="tinted whitespace-pre-wrap break-words rounded-md px-3 py-2"
    style={toneStyle(tone)}
  >
    {children}
  </div>
);

export const Loading = ({ error }: { error?: string }) =>
  error ? (
    <div className="p-4">
      <Note tone="bad">{error}</Note>
    </div>
  ) : (
    <Empty>Loading…</Empty>
  );

export const Warning = ({ text }: { text?: string }) =>
  text && <span className="min-w-0 basis-full break-words text-warn text-xs">{text}</span>;

export function Field({
  label,
  hint,
  error,
  warning,
  children,
}: {
  label: string;
  hint?: string;
  error?: string;
  warning?: string;
  children: ReactNode;
}) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is among its children.
    <label className={`grid min-w-0 content-start gap-1 ${error ? '[&_.input]:border-bad' : ''}`}>
      <span className="font-medium">{label}</span>
      {children}
      {error && (
        <span role="alert" className="break-words text-bad text-xs">
          {error}
        </span>
      )}
      <Warning text={warning} />
      {hint && <span className="text-muted text-xs">{hint}</span>}
    </label>
  );
}

export const Figure = ({ label, children }: { label: string; children: ReactNode }) => (
  <div className="min-w-0">
    <div className="text-muted text-xs">{label}</div>
    <div className="truncate font-semibold text-lg tabular-nums">{children}</div>
  </div>
);

export const Legend = ({ of }: { of: [label: string, tone: Tone][] }) => (
  <div className="flex flex-wrap gap-x-3 gap-y-1 text-muted text-xs">
    {of.map(([label, tone]) => (
      <span key={label} className="flex items-center gap-1.5 first-letter:uppercase">
        <Dot tone={tone} />
        {label}
      </span>
    ))}
  </div>
);

/**
 * A drop-down filter. Its first option, labelled `all`, has the empty value. A choice that is no longer among the options
 * still filters, so it stays listed.
 */
export const Filter = ({
  all,
  options,
  value,
  onChange,
}: {
  all: string;
  options: readonly (string | [value: string, label: string])[];
  value: string;
  onChange(value: string): void;
}) => (
  <select
    aria-label={all}
    className="input w-auto max-w-44"
    value={value}
    onChange={(event) => onChange(event.target.value)}
  >
    <option value="">{all}</option>
    {value && !options.some((option) => [option].flat()[0] === value) && (
      <option value={value}>{value} (none now)</option>
    )}
    {options.map((option) => {
      const [id, label] = typeof option === 'string' ? [option, option] : option;
      return (
        <option key={id} value={id}>
          {label}
        </option>
      );
    })}
  </select>
);

/** A scrolling region that can take focus, so that it can be scrolled with the keyboard. */
export const Scroll = ({ children, className = '' }: { children: ReactNode; className?: string }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard scrolls only what it can focus.
  <div tabIndex={0} className={`min-h-0 overflow-auto ${className}`}>
    {children}
  </div>
);

export const Page = ({
  title,
  action,
  wide,
  children,
}: {
  title?: string;
  action?: ReactNode;
  wide?: boolean;
  children: ReactNode;
}) => (
  <Scroll className="arrive flex-1 outline-none">
    <div className={`mx-auto grid grid-cols-1 gap-4 p-4 ${wide ? '' : 'max-w-5xl md:p-8'}`}>
      {title && (
        <div className="flex flex-wrap items-center justify-between gap-2">
          <h1 className="min-w-0 break-words font-semibold text-xl tracking-tight">{title}</h1>
          {action}
        </div>
      )}
      {children}
    </div>
  </Scroll>
);
