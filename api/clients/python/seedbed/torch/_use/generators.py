"""PyTorch's generators, as holders of a place in an engine's stream."""

import struct
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

import torch

from ..._recorder.interception import bytes_of
from ..._streams import COUNT, COUNT_AT, WORDS_PER_STEP, counted_place, set_counted_place

T = TypeVar("T")

CARD_STATE = struct.Struct("<QQ")  # its seed and offset

PlainGenerator = torch._C.Generator
# A kernel is handed a new Python object for the same generator, so they are known by address.
_stand_ins: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


def with_state(generator: Any, action: Callable[..., T], *args: Any) -> T:
    """Calls `action` on the generator's state, which is stored again unless that fails. All devices
    share the default generator, so that a program draws the same wherever its tensors are."""
    if generator is None or generator.device.type == "cpu":
        generator = generator or torch.default_generator
        state = generator.get_state()
        result = action(bytes_of(state), *args)
        generator.set_state(state)
        return result
    place = memoryview(bytearray(COUNT_AT + COUNT.size))
    set_counted_place(place, generator.initial_seed(), generator.get_offset() // WORDS_PER_STEP)
    result = action(place, *args)
    generator.set_offset(counted_place(place)[1] * WORDS_PER_STEP)
    return result


class CardGenerator(PlainGenerator):  # type: ignore[misc,valid-type]
    """Stands in for torch.Generator("cuda"). Its device is the CPU, as the tensors' is."""

    def __init__(self) -> None:
        _stand_ins[self._cdata] = self

    def get_offset(self) -> int:
        return with_state(self, counted_place)[1] * WORDS_PER_STEP

    def set_offset(self, offset: int) -> "CardGenerator":
        if offset % WORDS_PER_STEP:
            raise RuntimeError(f"offset must be a multiple of {WORDS_PER_STEP}")
        with_state(self, set_counted_place, self.initial_seed(), offset // WORDS_PER_STEP)
        return self

    def clone_state(self) -> "CardGenerator":
        copy = CardGenerator()
        copy.set_state(self.get_state())
        return copy

    def __reduce__(self) -> tuple[Any, ...]:
        return CardGenerator, (), super().__reduce__()[2]


def is_stand_in(generator: Any) -> bool:
    return generator._cdata in _stand_ins


class _AnyGenerator(type(PlainGenerator)):  # type: ignore[misc]
    def __instancecheck__(cls, instance: Any) -> bool:
        return issubclass(type(instance), cls)

    def __subclasscheck__(cls, kind: type) -> bool:
        return (PlainGenerator if cls is Generator else cls) in kind.__mro__


class Generator(PlainGenerator, metaclass=_AnyGenerator):  # type: ignore[misc,valid-type]
    """Takes the place of torch.Generator on a machine with no card."""

    def __new__(cls, device: Any = "cpu") -> Any:
        if cls is not Generator:  # a program's own subclass
            return super().__new__(cls, device)
        return CardGenerator() if torch.device(device).type == "cuda" else PlainGenerator(device)


def _set_default_place(seed: int, offset: int) -> None:
    with_state(None, set_counted_place, seed, offset // WORDS_PER_STEP)


def seed_card(run: Callable[..., Any], seed: Any) -> None:
    run(seed)
    _set_default_place(int(seed), 0)


def get_card_state(run: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
    """The card's own state, which other libraries' kernels use, and then ours in the same form."""
    seed, count = with_state(None, counted_place)
    own, ours = run(*args, **keywords), CARD_STATE.pack(seed, count * WORDS_PER_STEP)
    return torch.cat([own, own.new_tensor(list(ours))])


def set_card_state(run: Callable[..., Any], new_state: Any, *args: Any, **keywords: Any) -> None:
    run(new_state[: CARD_STATE.size], *args, **keywords)
    _set_default_place(*CARD_STATE.unpack(bytes(new_state[-CARD_STATE.size :].tolist())))
