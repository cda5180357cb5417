/** Pass this as a `ref` to scroll the element into view once. An inline function would scroll on every render. */
export const scrollIntoViewRef = (element: HTMLElement | null) =>
  void element?.scrollIntoView({ block: 'nearest', inline: 'center' });
