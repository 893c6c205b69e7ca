/** Takes the URI of an unsaved document, and a line from 0. */
export const SHOW_UNTITLED = "transformLsp.showUntitled";

/** VS Code drops a hover's links to unsaved documents, so they become links to a command. */
export function linkUntitled(markdown: string): string {
  return markdown.replace(/\]\((untitled:[^\s()#]+)#L(\d+)\)/g, (_, uri: string, line: string) => {
    const query = encodeURIComponent(JSON.stringify([uri, Number(line) - 1]));
    return `](command:${SHOW_UNTITLED}?${query})`;
  });
}
