import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { FileLocation } from '../src/protocol/views.js';
import { t } from './l10n.js';
import { isWebAddress, mayBePath, parseLocation } from './markdown/paths.js';
import { usePage } from './state/page.js';

function describeLocation({ path, line, page }: FileLocation): string {
  if (page) return t('{0}, page {1}', path, page);
  return line ? `${path}:${line}` : path;
}

/** A link that does something in the editor. */
function ActionLink(props: { title?: string; onOpen(): void; children: ComponentChildren }): JSX.Element {
  const open = (event: Event): void => {
    event.preventDefault();
    // VS Code follows any click on a link that reaches the document.
    event.stopPropagation();
    props.onOpen();
  };
  return (
    <a href="#" title={props.title} onClick={open}>
      {props.children}
    </a>
  );
}

/** A path that fills the rest of a line. */
export function PathLink({ path, onOpen }: { path: string; onOpen(): void }): JSX.Element {
  return (
    <span class="grow ellipsis path">
      <ActionLink title={path} onOpen={onOpen}>
        <bdi>{path}</bdi>
      </ActionLink>
    </span>
  );
}

export function FileLink({
  location,
  children,
}: {
  location: FileLocation;
  children?: ComponentChildren;
}): JSX.Element {
  const page = usePage();
  return (
    <ActionLink title={describeLocation(location)} onOpen={() => page.act('open', location)}>
      {children ?? describeLocation(location)}
    </ActionLink>
  );
}

/** Becomes a link if the text names a file that exists. */
export function MaybeFileLink({
  text,
  children = text,
}: {
  text: string;
  children?: ComponentChildren;
}): JSX.Element {
  const page = usePage();
  const location = parseLocation(text);
  const [found, setFound] = useState<string>();
  useEffect(() => {
    if (mayBePath(text))
      page.exists(location.path).then((exists) => exists && setFound(location.path), page.report);
  }, [location.path]);
  return found === location.path ? <FileLink location={location}>{children}</FileLink> : <>{children}</>;
}

/** VS Code opens it, after its own question about an unknown site. */
export function WebLink({ url, children }: { url: string; children: ComponentChildren }): JSX.Element {
  if (!isWebAddress(url)) return <span>{children}</span>;
  return (
    <a href={url} title={url}>
      {children}
    </a>
  );
}
