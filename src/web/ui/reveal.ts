/** A `ref` that scrolls to its element once, when it is given. An inline one would do so at every render. */
export const reveal = (element: HTMLElement | null) =>
  void element?.scrollIntoView({ block: 'nearest', inline: 'center' });
