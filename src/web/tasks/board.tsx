import {
  DndContext,
  DragOverlay,
  MouseSensor,
  pointerWithin,
  TouchSensor,
  useDraggable,
  useDroppable,
  useSensor,
  useSensors,
} from '@dnd-kit/core';
import { type ReactNode, useState } from 'react';
import { dotted } from '../../core/base/text.ts';
import { type ShownStatus, shownStatus } from '../../views/summary.ts';
import { toast } from '../data/toasts.ts';
import { Menu, WithContextMenu } from '../ui/menu.tsx';
import { Button, Filter, Scroll, Status } from '../ui/primitives.tsx';
import { useQuery } from '../ui/query.ts';
import { type TaskCard, taskActions } from './actions.ts';

const PAGE_SIZE = 25;

/** Dropping a card on a column runs the first action of that card that is among the column's `commands`. */
const COLUMNS: { name: string; statuses: ShownStatus[]; commands: string[] }[] = [
  {
    name: 'Waiting',
    statuses: ['pending', 'ready', 'blocked'],
    commands: ['resume_task', 'retry_task', 'reopen_task'],
  },
  {
    name: 'Working',
    statuses: ['running', 'in_review', 'checking', 'awaiting_approval'],
    commands: ['resume_task', 'retry_task', 'reopen_task', 'force_ready'],
  },
  { name: 'Paused', statuses: ['paused', 'stopped', 'on_hold'], commands: ['pause_task'] },
  { name: 'Done', statuses: ['done'], commands: [] },
  { name: 'Failed or dropped', statuses: ['failed', 'skipped', 'cancelled'], commands: ['cancel_task'] },
];
type Column = (typeof COLUMNS)[number];

const keyOf = ({ runId, id }: TaskCard) => `${runId} ${id}`;
const dropActionOf = (card: TaskCard, { statuses, commands }: Column) =>
  statuses.includes(shownStatus(card))
    ? undefined
    : taskActions(card).find(({ name, taskId }) => taskId === card.id && commands.includes(name));

function whyNoDrop({ id, stopped, onHold }: TaskCard, { name }: Column): string {
  if (name === 'Done') return 'Done means merged and checked, so only the merge queue puts a task there.';
  return stopped || onHold ? `${id} goes on when its run does.` : `${id} can't go there now.`;
}

/** A blocked card shows its ways out as buttons, since it never moves by itself. */
const WaysOut = ({ card }: { card: TaskCard }) => (
  <div className="flex flex-wrap gap-1">
    {taskActions(card)
      .filter(({ name, taskId }) => taskId !== card.id || name === 'cancel_task')
      .map(({ label, act }) => (
        <Button key={label} className="h-7 max-w-full px-2 text-xs" title={label} onClick={act}>
          <span className="truncate">{label}</span>
        </Button>
      ))}
  </div>
);

function CardContent({ card, onOpen }: { card: TaskCard; onOpen?(): void }) {
  return (
    <div className="card grid grid-cols-1 gap-1.5 p-2.5 hover:border-muted">
      <button type="button" onClick={onOpen} className="line-clamp-3 break-words text-left font-medium">
        {card.title}
      </button>
      <div className="truncate text-muted text-xs">
        {dotted(
          card.origin,
          card.id,
          card.agentId ?? card.role,
          card.attempts > 1 && `attempt ${card.attempts}`,
          card.status === 'blocked' && card.paused && 'paused',
        )}
      </div>
      {card.note && <div className="line-clamp-2 break-words text-muted text-xs">{card.note}</div>}
      {onOpen && card.blockedBy && <WaysOut card={card} />}
      <div className="-mr-1 -mb-1 flex h-7 items-center justify-between">
        <Status of={shownStatus(card)} />
        {onOpen && <Menu label={`Actions for ${card.id}`} menuItems={taskActions(card)} />}
      </div>
    </div>
  );
}

function DraggableCard({ card, onOpen }: { card: TaskCard; onOpen(): void }) {
  const { setNodeRef, listeners, isDragging } = useDraggable({ id: keyOf(card), disabled: card.past });
  return (
    <WithContextMenu menuItems={taskActions(card)}>
      <li ref={setNodeRef} {...listeners} className={`cursor-grab ${isDragging ? 'opacity-40' : ''}`}>
        <CardContent card={card} onOpen={onOpen} />
      </li>
    </WithContextMenu>
  );
}

function BoardColumn({
  column,
  cards,
  dragged,
  onOpen,
}: {
  column: Column;
  cards: TaskCard[];
  dragged?: TaskCard;
  onOpen(card: TaskCard): void;
}) {
  const { setNodeRef, isOver } = useDroppable({ id: column.name });
  const [shown, setShown] = useState(PAGE_SIZE);
  const move = dragged && dropActionOf(dragged, column);
  return (
    <section
      ref={setNodeRef}
      aria-label={column.name}
      className={`min-w-44 flex-1 basis-0 rounded-lg p-2 ${move && isOver ? 'bg-accent/10' : 'bg-hover/50'} ${move ? 'outline-dashed outline-1 outline-accent' : ''}`}
    >
      <h2 className="sticky top-0 z-1 -mx-2 -mt-2 flex gap-2 rounded-t-lg bg-[color-mix(in_srgb,var(--color-hover),var(--color-page))] px-3 py-2 font-semibold">
        {column.name} <span className="font-normal text-muted">{cards.length}</span>
        {move && <span className="ml-auto font-normal text-accent">{move.label}</span>}
      </h2>
      <ul className="grid grid-cols-1 gap-2">
        {cards.slice(0, shown).map((card) => (
          <DraggableCard key={keyOf(card)} card={card} onOpen={() => onOpen(card)} />
        ))}
      </ul>
      {cards.length > shown && (
        <Button kind="quiet" className="mt-2 w-full" onClick={() => setShown(shown + PAGE_SIZE)}>
          Show more ({cards.length - shown})
        </Button>
      )}
    </section>
  );
}

/** A board with a column for each group of statuses. `children` are placed in front of its filters. */
export function Board({
  cards,
  onOpen,
  children,
}: {
  cards: TaskCard[];
  onOpen(card: TaskCard): void;
  children?: ReactNode;
}) {
  const [query, changeQuery] = useQuery();
  const filter = { text: query.get('filter') ?? '', role: query.get('role') ?? '', archived: query.has('archived') };
  const setFilter = (changes: Record<string, string>) => changeQuery(changes, { replace: true });
  const [draggedKey, setDraggedKey] = useState<unknown>();
  const sensors = useSensors(
    useSensor(MouseSensor, { activationConstraint: { distance: 6 } }),
    useSensor(TouchSensor, { activationConstraint: { delay: 250, tolerance: 6 } }),
  );
  const dragged = cards.find((card) => keyOf(card) === draggedKey);
  const shown = cards.filter(
    ({ id, title, role, archived, agentId }) =>
      archived === filter.archived &&
      (!filter.role || role === filter.role) &&
      `${id} ${title} ${agentId ?? ''}`.toLowerCase().includes(filter.text.toLowerCase()),
  );

  function drop(name: unknown) {
    const column = COLUMNS.find((each) => each.name === name);
    setDraggedKey(undefined);
    if (!dragged || !column || column.statuses.includes(shownStatus(dragged))) return;
    const move = dropActionOf(dragged, column);
    if (move) move.act();
    else toast(whyNoDrop(dragged, column), 'warn');
  }

  return (
    <>
      <div className="flex flex-wrap items-center gap-2 px-4 py-3">
        {children}
        <input
          type="search"
          aria-label="Filter tasks"
          placeholder="Filter…"
          className="input w-40"
          value={filter.text}
          onChange={({ target }) => setFilter({ filter: target.value })}
        />
        <Filter
          all="All roles"
          options={[...new Set([...cards.map(({ role }) => role), filter.role])].filter(Boolean)}
          value={filter.role}
          onChange={(role) => setFilter({ role })}
        />
        <label className="flex items-center gap-1.5 text-muted">
          <input
            type="checkbox"
            checked={filter.archived}
            onChange={({ target }) => setFilter({ archived: target.checked ? 'yes' : '' })}
          />{' '}
          Archived
        </label>
      </div>
      <DndContext
        sensors={sensors}
        collisionDetection={pointerWithin}
        onDragStart={({ active }) => setDraggedKey(active.id)}
        onDragEnd={({ over }) => drop(over?.id)}
        onDragCancel={() => drop(undefined)}
      >
        <Scroll className="flex-1">
          <div className="flex min-h-full gap-2 px-4 pb-3">
            {COLUMNS.map((column) => (
              <BoardColumn
                key={column.name}
                column={column}
                dragged={dragged}
                onOpen={onOpen}
                cards={shown.filter((card) => column.statuses.includes(shownStatus(card)))}
              />
            ))}
          </div>
        </Scroll>
        <DragOverlay dropAnimation={null}>
          {dragged && (
            <div className="shadow-float">
              <CardContent card={dragged} />
            </div>
          )}
        </DragOverlay>
      </DndContext>
    </>
  );
}
