"""A visitor that speaks Streamlit's protocol and draws nothing, so that twenty of them measure the server alone."""

import base64
import json
import time
import urllib.request
from http.cookiejar import CookieJar

import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect


class LightVisitor:
    def __init__(self, address):
        self.address, jar = address, CookieJar()
        self.opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(jar)
        )
        for path in ("", "_stcore/health"):
            self.opener.open(address + path).close()
        self.cookies = {cookie.name: cookie.value for cookie in jar}
        self.cookie_header = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        self.socket = connect(
            f"ws{address[4:]}_stcore/stream",
            additional_headers={"Cookie": self.cookie_header},
            subprotocols=["streamlit"],
            max_size=None,
            proxy=None,
            legacy=True,
        )
        self.elements, self.session, self.page, self.cached = [], None, "", {}

    def _messages(self):
        while True:
            message = ForwardMsg.FromString(self.socket.recv(timeout=120))
            if message.metadata.cacheable and not message.ref_hash:
                self.cached[message.hash] = message
            yield self.cached.get(message.ref_hash, message)

    def run(self, page=None, widgets=()):
        """Runs a page, and returns the seconds that it took."""
        self.page = self.page if page is None else page
        state = {
            "page_name": self.page,
            "widget_states": {"widgets": widgets},
            "cached_message_hashes": list(self.cached),
        }
        start = time.perf_counter()
        self.socket.send(BackMsg(rerun_script=state).SerializeToString())
        for message in self._messages():
            if message.HasField("new_session"):
                self.elements, self.session = [], self.session or message.new_session.initialize.session_id
            if message.delta.HasField("new_element"):
                self.elements.append(message.delta.new_element)
            if message.HasField("script_finished") and message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                assert not self.found("exception")
                return time.perf_counter() - start

    def found(self, kind):
        return [getattr(element, kind) for element in self.elements if element.HasField(kind)]

    def upload_request(self, name, data):
        """The address that the server gives for a file, and the request that would send it."""
        asking = {"request_id": "1", "file_names": [name], "session_id": self.session}
        self.socket.send(BackMsg(file_urls_request=asking).SerializeToString())
        urls = next(
            message for message in self._messages() if message.HasField("file_urls_response")
        ).file_urls_response.file_urls[0]
        head = f'--edge\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'.encode()
        headers = {"Content-Type": "multipart/form-data; boundary=edge", "X-Xsrftoken": self.cookies["_streamlit_xsrf"]}
        return urls, urllib.request.Request(
            self.address + urls.upload_url[1:], head + data + b"\r\n--edge--\r\n", headers, method="PUT"
        )

    def upload(self, name, data):
        urls, request = self.upload_request(name, data)
        self.opener.open(request).close()
        files = [{"name": name, "size": len(data), "file_id": urls.file_id, "file_urls": urls}]
        return self.run(
            widgets=[
                {"id": self.found("file_uploader")[0].id, "file_uploader_state_value": {"uploaded_file_info": files}}
            ]
        )

    def click(self, label):
        button = next(button for button in self.found("button") if button.label == label)
        return self.run(widgets=[{"id": button.id, "trigger_value": True}])

    def positives(self):
        """The number of real cases in the live panel."""
        payload = json.loads(self.found("bidi_component")[0].bytes.partition(b"\n")[2])
        return np.frombuffer(base64.b64decode(payload["models"][0]["series"]["positives"]))[0]
