import {
  DndContext,
  PointerSensor,
  pointerWithin,
  useDraggable,
  useDroppable,
  useSensor,
  useSensors,
} from '@dnd-kit/core';
import { GripVertical, Plus } from 'lucide-react';
import { Suspense } from 'react';
import { usePrefs } from '../data/prefs.ts';
import { Menu } from '../ui/menu.tsx';
import { Button, Card, Page, Scroll } from '../ui/primitives.tsx';
import { PANELS } from './panels.tsx';

const panelOrder = (saved: string[]) => [
  ...new Set([...saved.filter((name) => name in PANELS), ...Object.keys(PANELS)]),
];

/** Moves the panel `name` to the position of the panel `onto`. */
function move(name: string, onto: string | undefined): void {
  const panels = panelOrder(usePrefs.getState().panels);
  const to = panels.indexOf(onto ?? name);
  panels.splice(to, 0, ...panels.splice(panels.indexOf(name), 1));
  usePrefs.setState({ panels });
}

const setHidden = (name: string, hidden: boolean) =>
  usePrefs.setState(({ hiddenPanels }) => ({
    hiddenPanels: [...hiddenPanels.filter((other) => other !== name), ...(hidden ? [name] : [])],
  }));

function Panel({ name, before, after }: { name: string; before?: string; after?: string }) {
  const { setNodeRef, listeners, transform } = useDraggable({ id: name });
  const target = useDroppable({ id: name });
  const Body = PANELS[name];
  const menuItems = [
    ...(before ? [{ label: 'Move earlier', act: () => move(name, before) }] : []),
    ...(after ? [{ label: 'Move later', act: () => move(name, after) }] : []),
    { label: 'Hide', act: () => setHidden(name, true) },
  ];
  const tools = (
    <div className="flex items-center">
      <span {...listeners} title={`Drag ${name}`} className="cursor-grab touch-none p-1.5 text-muted">
        <GripVertical />
      </span>
      <Menu label={`Arrange ${name}`} menuItems={menuItems} />
    </div>
  );
  return (
    <div
      ref={target.setNodeRef}
      className={`min-w-0 rounded-lg ${name === 'Scorecards' ? 'md:col-span-2' : ''} ${target.isOver && !transform ? 'outline-2 outline-accent' : ''}`}
    >
      <div
        ref={setNodeRef}
        className={`h-full ${transform ? 'relative z-20 shadow-float' : ''}`}
        style={{ translate: transform ? `${transform.x}px ${transform.y}px` : undefined }}
      >
        <Card
          title={name}
          action={tools}
          className={
            name === 'Scorecards' || name === 'Who talks to whom' ? 'h-full max-h-76 min-h-32' : 'max-h-76 md:h-64'
          }
        >
          <Scroll className="flex flex-1 flex-col">
            <Suspense>{Body && <Body />}</Suspense>
          </Scroll>
        </Card>
      </div>
    </div>
  );
}

export default function ControlTab() {
  const { panels, hiddenPanels } = usePrefs();
  const shown = panelOrder(panels).filter((name) => !hiddenPanels.includes(name));
  const sensors = useSensors(useSensor(PointerSensor));
  return (
    <Page wide>
      <DndContext
        sensors={sensors}
        collisionDetection={pointerWithin}
        onDragEnd={({ active, over }) => move(String(active.id), over?.id.toString())}
      >
        <div className="grid grid-cols-1 gap-3 md:grid-cols-2 xl:grid-cols-3">
          {shown.map((name, i) => (
            <Panel key={name} name={name} before={shown[i - 1]} after={shown[i + 1]} />
          ))}
        </div>
      </DndContext>
      <div className="flex flex-wrap gap-2 empty:hidden">
        {hiddenPanels.map((name) => (
          <Button key={name} kind="quiet" onClick={() => setHidden(name, false)}>
            <Plus /> Show {name}
          </Button>
        ))}
      </div>
    </Page>
  );
}
