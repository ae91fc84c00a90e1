# en.yaml says how to read this file.
language: vi
words:
  we: 'chúng tôi|tôi|em|mình|shop|cửa hàng|công ty'
  did: '(?:cũng )?(?:đã|vừa)(?: vừa| mới)?(?: tiến hành| thực hiện| xử lý| hỗ trợ| xác nhận| làm lệnh| tạo lệnh)?'
  refund: hoàn (?:tiền|lại|trả|phí|đủ|toàn bộ|số tiền|khoản|một phần|cho|vào|về|¤)|(?:trả|chuyển|gửi) lại @(?:tiền|¤)
  made: xử lý|thực hiện|hoàn tất|gửi|chuyển
  credit: tín dụng|số dư|ví|tài khoản
  subscription: gói|đăng ký|thuê bao|thành viên
  thing: '{subscription}|đơn|tài khoản|dịch vụ|hợp đồng|đặt chỗ'
  cancel: hủy|huỷ|chấm dứt
cues:
  filler: 'sau khi (?:xem xét|kiểm tra)|(?:theo|như) yêu cầu'
  joint: và|nhưng|vì|nên|do|để|mà|nếu|khi
  not: |-
    không|chưa|chẳng|sẽ|có thể|cần|phải|đang|(?:cho|sang|đến|tới|lên|về) (?:bộ phận|kế toán|quản lý)|về kho|kiện hàng đã|(?:hoàn|trả|gửi|chuyển) (?:lại |trả )?(?:sản phẩm|hàng|kiện)|
    (?:quý khách|anh|chị|bạn) (?:đã|vừa) (?:tự )?(?:{cancel}|hoàn|trả)|yêu cầu ~đã được (?:gửi|chuyển)
  unsure: |-
    (?:kiểm tra|vui lòng) @xem|sẽ (?:nhận|gửi) @(?:email|thư|tin nhắn|thông báo)|
    (?:rất muốn|ước gì|giá mà|giá như|lẽ ra|đáng lẽ|phải chi|không phải|báo nhầm)|
    nếu|khi|một khi|trường hợp|giả sử|liệu|miễn là|(?:quý khách|anh|chị|bạn) (?:có )?(?:nói|cho biết|cho rằng|báo|viết|nghĩ|phản ánh)|có lẽ|hình như|
    dường như|hy vọng|(?:không|chưa) @(?:thấy|xác nhận|ghi nhận)
  general: thường|luôn|chỉ|tự động
  partly: phí|vận chuyển|còn lại|toàn bộ|đầy đủ|thêm|lần|khác|tiền mặt|ngay|thường|ngoại lệ|chỉ
  earlier: trước đó|trước đây|hôm qua|(?:tuần|tháng|ngày) trước|(?:vào|từ|hôm|ngày) (?:ngày )?\d\S*|đã bị
  inexact: trừ|một nửa|phần trăm|mỗi|cộng thêm phí|khoảng|một phần|xấp xỉ
  other_amount: (?:đơn hàng|đơn|hóa đơn|gói|trị giá|trong tổng|trong số|trên tổng|thay vì|từ) ¤
  asks: (?:không biết )?(?:quý khách|anh|chị|bạn|mình) (?:có|còn|cần|muốn)
  tag: đúng|phải|xác nhận|hay
  same_sum: |-
    số tiền (?:được )?(?:hoàn (?:lại |trả )?)?(?:là|,) ¤|hoàn tiền , ¤|(?:số tiền |khoản (?:tiền )?)?¤ sẽ @(?:về|hoàn|hiển thị|vào)|
    (?:quý khách|anh|chị|bạn) sẽ (?:nhận|thấy) @¤
  other_sum: không|chưa|h(?:óa|oá) đơn|thu|gia hạn|phí|cọc|voucher|mã|điểm|số dư|cũng|thêm|khác|(?:món|lần|khoản) thứ|thanh toán|còn lại|riêng|nợ|đơn|kỳ
  total: 'tổng cộng ¤'
kinds:
  refund:
    stems: [đã hoàn, hoàn t, hoàn l, hoàn ¤, hoàn đ, hoàn s, hoàn k, hoàn m, hoàn c, hoàn v, hoàn p, được hoàn, trả lại, chuyển lại, gửi lại]
    own:
      - '{we} {did} (?:~và )?{refund}'
    done:
      - '{did} (?:được )?(?:\S+ và )?{refund}'
      - '(?:tiền|¤) @đã được (?:chuyển lại|trả lại|gửi lại)'
      - '(?:khoản|việc|lệnh|yêu cầu) hoàn (?:tiền|trả) ~đã (?:được {made}|hoàn tất|thành công)'
    denial:
      - '{we} (?:rất tiếc )?(?:không (?:thể )?|chưa )(?:hỗ trợ )?{refund}'
      - 'không (?:được|đủ điều kiện(?: để)?(?: được)?) {refund}'
      - 'hoàn tiền ~bị từ chối'
    label:
      - '(?:số )?tiền đã hoàn (?:lại |trả )?, ¤'
  credit:
    stems: [cộng, tín dụng, ghi có, số dư, vào ví]
    own:
      - '{we} {did} (?:~và )?(?:(?:cộng|thêm|nạp|tặng) @(?:¤|tiền|khoản) @(?:vào )?{credit}|ghi có)'
    done:
      - '(?:¤|tiền|tín dụng) @đã được (?:cộng|thêm|ghi có) vào'
      - '{credit} ~đã được (?:cộng|ghi có) @¤'
  subscription.cancel:
    stems: [hủy, huỷ, chấm dứt]
    own:
      - '{we} {did} (?:~và )?{cancel} @{thing}'
    done:
      - '{thing} ~(?:đã|vừa) (?:được|bị) {cancel}'
    denial:
      - '(?:không thể|không) {cancel} @{subscription}'
      - '{subscription} ~(?:chưa|không) (?:được|bị) {cancel}'
    label:
      - '{subscription} (?:dịch vụ |đăng ký )?, đã {cancel}'
