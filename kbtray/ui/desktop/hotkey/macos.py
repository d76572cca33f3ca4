"""This module registers a hotkey on macOS."""

import ctypes
import itertools
from ctypes import POINTER, byref, c_int32, c_uint32, c_ulong, c_void_p

from PySide6.QtCore import QTimer

from kbtray.ui.desktop.hotkey.base import Hotkey
from kbtray.ui.desktop.hotkey.mac_keys import KEY_CODES

_FLAGS = {"Meta": 0x100, "Shift": 0x200, "Alt": 0x800, "Ctrl": 0x1000}

_HOT_KEY_PRESSED = 5
_EXCLUSIVE = 1
_EVENT_NOT_HANDLED = -9874
_HOT_KEY_EXISTS = -9878
_SIGNATURE = int.from_bytes(b"kbtr")


class _EventType(ctypes.Structure):
    _fields_ = (("event_class", c_uint32), ("kind", c_uint32))


class _HotKeyId(ctypes.Structure):
    _fields_ = (("signature", c_uint32), ("number", c_uint32))


_Handler = ctypes.CFUNCTYPE(c_int32, c_void_p, c_void_p, c_void_p)

_carbon = ctypes.CDLL("/System/Library/Frameworks/Carbon.framework/Carbon")
_carbon.GetApplicationEventTarget.restype = c_void_p
_carbon.InstallEventHandler.argtypes = (c_void_p, _Handler, c_ulong, POINTER(_EventType), c_void_p, c_void_p)
_carbon.RegisterEventHotKey.argtypes = (c_uint32, c_uint32, _HotKeyId, c_void_p, c_uint32, c_void_p)
_carbon.GetEventParameter.argtypes = (c_void_p, c_uint32, c_uint32, c_void_p, c_ulong, c_void_p, c_void_p)
_carbon.UnregisterEventHotKey.argtypes = (c_void_p,)
_carbon.RemoveEventHandler.argtypes = (c_void_p,)

_numbers = itertools.count(1)


class MacHotkey(Hotkey):
    """A MacHotkey uses Carbon's RegisterEventHotKey, which needs no permission and does not repeat a held key."""

    def _register(self) -> None:
        self._number = next(_numbers)
        self._hotkey, self._installed = c_void_p(), c_void_p()
        self._handler = _Handler(self._handle)
        target = _carbon.GetApplicationEventTarget()
        flags = sum(_FLAGS[name] for name in self.keys.modifiers)
        identity = _HotKeyId(_SIGNATURE, self._number)
        if code := _carbon.RegisterEventHotKey(
            KEY_CODES[self.keys.key], flags, identity, target, _EXCLUSIVE, byref(self._hotkey)
        ):
            raise self._taken() if code == _HOT_KEY_EXISTS else self._refused(code)
        pressed = _EventType(int.from_bytes(b"keyb"), _HOT_KEY_PRESSED)
        if code := _carbon.InstallEventHandler(
            target, self._handler, 1, byref(pressed), None, byref(self._installed)
        ):
            _carbon.UnregisterEventHotKey(self._hotkey)
            raise self._refused(code)

    def _unregister(self) -> None:
        _carbon.UnregisterEventHotKey(self._hotkey)
        _carbon.RemoveEventHandler(self._installed)

    def _handle(self, call: int, event: int, user_data: int) -> int:
        pressed = _HotKeyId()
        direct_object, hot_key_id = int.from_bytes(b"----"), int.from_bytes(b"hkid")
        _carbon.GetEventParameter(
            event, direct_object, hot_key_id, None, ctypes.sizeof(pressed), None, byref(pressed)
        )
        if (pressed.signature, pressed.number) != (_SIGNATURE, self._number):
            return _EVENT_NOT_HANDLED
        # The callback may release the hotkey, so it runs after this handler has returned.
        QTimer.singleShot(0, self._on_press)
        return 0
