import { Ellipsis } from 'lucide-react';
import { ContextMenu, DropdownMenu } from 'radix-ui';
import { type ReactNode, useRef, useState } from 'react';

export interface MenuItem {
  label: string;
  act(): unknown;
}

const PANEL =
  'card z-50 max-h-(--radix-popper-available-height) min-w-40 max-w-80 overflow-y-auto break-words p-1 shadow-float';

/** It opens on the click and not on the press, since only a click tells whether it is the second of a double click. */
export function Menu({ label, menuItems, children }: { label: string; menuItems: MenuItem[]; children?: ReactNode }) {
  const [open, setOpen] = useState(false);
  const trigger = useRef<HTMLButtonElement>(null);
  function ignoreIfOnTrigger(event: Event): void {
    if (event.target instanceof Node && trigger.current?.contains(event.target)) event.preventDefault();
  }
  if (menuItems.length === 0 && open) setOpen(false);
  if (menuItems.length === 0) return null;
  return (
    <DropdownMenu.Root modal={false} open={open} onOpenChange={setOpen}>
      <DropdownMenu.Trigger
        aria-label={label}
        className="btn btn-quiet h-7"
        ref={trigger}
        onPointerDown={(event) => event.preventDefault()}
        onClick={() => setOpen(!open)}
      >
        {children ?? <Ellipsis />}
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content align="end" collisionPadding={8} className={PANEL} onInteractOutside={ignoreIfOnTrigger}>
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
