import type { ToolFamily } from '../define.js';
import { imageInfo } from './image-info.js';
import { imageView } from './image-view.js';

const EXTENSIONS = ['.png', '.jpg', '.jpeg', '.gif', '.webp', '.bmp', '.tif', '.tiff', '.heic', '.avif'];

export const imageFamily: ToolFamily = {
  name: 'image',
  tools: [imageView, imageInfo],
  fileTypes: Object.fromEntries(
    EXTENSIONS.map((extension) => [extension, { reader: 'image_view', loads: ['image_view', 'image_info'] }]),
  ),
};
