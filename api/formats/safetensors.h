/* A safetensors header is its length in 8 bytes, then JSON, padded to a multiple of 8. */
#ifndef SB_API_FORMATS_SAFETENSORS_H
#define SB_API_FORMATS_SAFETENSORS_H

#define SB_SAFETENSORS_METADATA "__metadata__"
#define SB_SAFETENSORS_LENGTH_BYTES 8
#define SB_SAFETENSORS_MOST_HEADER_BYTES 100000000

#endif
