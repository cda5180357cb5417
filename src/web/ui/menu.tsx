import { Ellipsis } from 'lucide-react';
import { ContextMenu, DropdownMenu } from 'radix-ui';
import { type PointerEvent, type ReactNode, useRef } from 'react';
import { SETTLE_MS } from './clicks.ts';

export interface MenuItem {
  label: string;
  act(): unknown;
}

const PANEL =
  'card z-50 max-h-(--radix-popper-available-height) min-w-40 max-w-80 overflow-y-auto break-words p-1 shadow-float';

export function Menu({ label, menuItems, children }: { label: string; menuItems: MenuItem[]; children?: ReactNode }) {
  const pressedAt = useRef(0);
  /** A menu opens on the press and not on the click, so the second press of a double click would close it again. */
  function ignoreSecondPress(event: PointerEvent<HTMLElement>): void {
    const isOpen = event.currentTarget.ariaExpanded === 'true';
    if (isOpen && event.timeStamp - pressedAt.current < SETTLE_MS) event.preventDefault();
    pressedAt.current = event.timeStamp;
  }
  if (menuItems.length === 0) return null;
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger aria-label={label} className="btn btn-quiet h-7" onPointerDown={ignoreSecondPress}>
        {children ?? <Ellipsis />}
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content align="end" collisionPadding={8} className={PANEL}>
          {menuItems.map(({ label, act }) => (
            <DropdownMenu.Item key={label} onSelect={act} className="item cursor-pointer text-text">
              {label}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export const WithContextMenu = ({ menuItems, children }: { menuItems: MenuItem[]; children: ReactNode }) => (
  <ContextMenu.Root modal={false}>
    <ContextMenu.Trigger asChild disabled={menuItems.length === 0}>
      {children}
    </ContextMenu.Trigger>
    <ContextMenu.Portal>
      <ContextMenu.Content className={PANEL}>
        {menuItems.map(({ label, act }) => (
          <ContextMenu.Item key={label} onSelect={act} className="item cursor-pointer text-text">
            {label}
          </ContextMenu.Item>
        ))}
      </ContextMenu.Content>
    </ContextMenu.Portal>
  </ContextMenu.Root>
);
