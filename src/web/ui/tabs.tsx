import { Link } from 'wouter';
import { scrollIntoViewRef } from './scroll-into-view.ts';

/** Links between the views of one page. */
export function Tabs({
  label,
  tabs,
  current,
}: {
  label: string;
  tabs: { id: string; label: string; href: string }[];
  current: string;
}) {
  return (
    <nav
      aria-label={label}
      className="flex max-w-full shrink-0 gap-0.5 justify-self-start overflow-x-auto rounded-lg border bg-surface p-0.5"
    >
      {tabs.map(({ id, label, href }) => (
        <Link
          key={id}
          href={href}
          ref={id === current ? scrollIntoViewRef : undefined}
          aria-current={id === current ? 'page' : undefined}
          className="item shrink-0 px-2.5 py-0.75 font-medium"
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}

export const tabsAt = (base: string, labels: string[]) =>
  labels.map((label) => ({ id: label.toLowerCase(), label, href: `${base}/${label.toLowerCase()}` }));
